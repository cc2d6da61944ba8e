-- Reads an entry as read.lua does, and marks it as one that a near cache may have. Returns the
-- time; the entry's version (or 0), deadline and value; and whether it is marked, whether its
-- lifetime is fixed, and its ceiling.
--
-- This does what lib/near-fill.lua has left.
local entry = open(ARGV[3])
local reply = {notes, now, 0, 0, false, 0, 0, 0}
if isVisible(entry) then
  applyAccess(entry, onAccess)
  reply = markAndAnswer(entry)
  if entry.near and reindex then
    addToIndex(entry.key, digits(entry.version), entry.kept) -- For noticeVanishedCopy.
  end
end
close(entry)
return reply
