-- Makes up for writes to any key. The first call outdates every watch and load, and fixes where the
-- walk over the index ends. Each call drops a batch. Returns where the next begins, and that end,
-- which is 0 once it is reached.
local from, to = struct.unpack('>dd', ARGV[2])
if to == 0 then
  to = nextVersion()
  emptied = to
  call('HSET', STATE, 'emptied', digits(emptied))
end
local keys = call('ZRANGE', INDEX, '(' .. digits(from), digits(to), 'BYSCORE', 'LIMIT', 0, BATCH,
    'WITHSCORES')
for i = 1, #keys, 2 do
  if recorded > BATCH_BYTES then
    return {notes, from, to}
  end
  local entry = open(keys[i])
  if entry.version and entry.version < to then
    outdate(entry)
  end
  forgetIfVanished(entry)
  close(entry)
  from = keys[i + 1] + 0
end
return {notes, from, #keys == 2 * BATCH and to or 0}
