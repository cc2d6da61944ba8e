-- Makes up for writes to any key. The first call outdates every watch and load, and takes the version
-- below which entries go. Each call drops a batch. Returns the place where the next begins, and that
-- version, or 0 at the end.
local from, to, issued = struct.unpack('>ddd', ARGV[2])
if to == 0 then
  counter = max(counter, issued) -- A primary that is gone may have got further than this one.
  to = nextVersion()
  emptied = to
  call('HSET', STATE, 'emptied', digits(emptied))
end
from = walk(from, BATCH, function(key)
  local entry = open(key)
  if entry.version and entry.version < to then
    outdate(entry)
  end
  forgetIfVanished(entry)
  close(entry)
  return recorded > BATCH_BYTES
end)
return {notes, from, from < PLACES and to or 0}
