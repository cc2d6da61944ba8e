-- Reads an entry as read.lua does, and marks it as one that a near cache may have. Returns the
-- time; the entry's version (or 0), deadline and value; and whether it is marked, whether its
-- lifetime is fixed, and its ceiling.
local entry = open(ARGV[3])
local reply = {notes, now, 0, 0, false, 0, 0, 0}
if isVisible(entry) then
  applyAccess(entry, (struct.unpack('>d', ARGV[2])))
  if not entry.near and not entry.foreign and entry.deadline > now then
    entry.near = true
    entry.near = call('SETRANGE', entry.name, '0', header(entry)) > 0 -- See no-writes.lua.
  end
  if entry.near and reindex then
    addToIndex(entry.key, digits(entry.version), entry.kept) -- For noticeVanishedCopy.
  end
  reply = {notes, now, entry.version, entry.deadline, valueOf(entry), entry.near and 1 or 0,
      entry.fixed, entry.ceiling or NEVER}
end
close(entry)
return reply
