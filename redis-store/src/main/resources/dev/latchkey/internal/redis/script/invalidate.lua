-- Makes up for a write that may have been missed. Returns 1 if another release may have the same
-- key under other bytes. A class that is not registered here counts too, since this cannot wait.
local issued, position = struct.unpack('>d', ARGV[2])
counter = max(counter, issued) -- A primary that is gone may have got further than this one.
local entry = open(ARGV[3])
local classes, contested = {}, false
while position <= #ARGV[2] do
  local marker, fingerprint
  marker, fingerprint, position = struct.unpack('>I4c0c8', ARGV[2], position)
  local listed = classRecord(marker).fingerprints
  classes[marker] = listed[fingerprint]
  contested = contested
      or not classes[marker] and (next(listed) or call('HEXISTS', STATE, 'unlisted') == 1)
end
outdate(entry)
invalidate(entry, {classes = classes})
close(entry)
return {notes, (contested or entry.contested) and 1 or 0}
