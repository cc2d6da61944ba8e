-- The first call takes a version, and from then on open() treats every older entry, lock and hold
-- as cleared. Each call then frees a batch. Returns that version, or 0 once nothing is left; and
-- where to go on in the index and among the locks.
local upTo, place = struct.unpack('>dd', ARGV[2])
local cursor = ARGV[3]
local first = upTo == 0
if first then
  upTo = nextVersion()
  cleared = upTo
  call('HSET', STATE, 'cleared', digits(upTo))
  call('UNLINK', STAMPS) -- 'cleared' outdates more than any of them.
  noticeLostStamps()
  invalidateNear()
end

place = walk(place, BATCH, function(key, _, created)
  local entry = open(key)
  if created <= upTo and not entry.discarded and (entry.foreign or not entry.version) then
    discard(entry)
  end
  close(entry)
end)

local finished = false
if place == PLACES then
  local locks = call('ZSCAN', prefix .. 'locks', cursor, 'COUNT', BATCH)
  for i = 1, #locks[2], 2 do
    close(open(locks[2][i]))
  end
  cursor, finished = locks[1], locks[1] == '0'
end

-- A reader that starts between the first batch and the last misses removals too.
if last and (first or finished) then
  record(CLEARED, nextVersion(), '')
end
return {notes, finished and 0 or upTo, place, cursor}
