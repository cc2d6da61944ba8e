-- One step of opening a partition. Returns the time if there was no trace of it before, or else 0;
-- and whether another step is needed. All progress is stored, so any JVM can take the next.
local opener = struct.unpack('>d', ARGV[2])
local FIRST_INDEX, FIRST_DEADLINES = prefix .. 'index', prefix .. 'deadlines'
local isNew = call('EXISTS', STATE, SIZES, STAMPS, FIRST_INDEX) == 0

-- Format 1 has one sorted set of all keys, and one of their deadlines. It does not say what was
-- removed before now, which classes the keys have, or when its changes were last read.
local function convertBatch()
  establish()
  call('HSET', STATE, 'format', CONVERTING)
  local members = call('ZRANGE', FIRST_INDEX, 0, 4 * BATCH - 1, 'WITHSCORES')
  for i = 1, #members, 2 do
    local key = members[i]
    addToIndex(key, digits(members[i + 1]), false)
    local deadline = call('ZSCORE', FIRST_DEADLINES, key)
    if deadline then
      schedule(key, deadline)
      call('ZREM', FIRST_DEADLINES, key)
    end
    call('ZREM', FIRST_INDEX, key)
  end
  if #members > 0 then
    call('HSET', STATE, 'unlisted', '1')
    return
  end
  call('UNLINK', FIRST_DEADLINES)
  call('HDEL', STATE, 'passed')
  call('HSET', STATE, 'format', FORMAT)
  if last then
    call('HSET', STATE, 'read', digits(now))
  end
end

-- An entry from format 1, or from when the cache was evictable, can be evicted by us and by Redis.
local function keep(key)
  local entry = open(key)
  if entry.version and not entry.kept then
    entry.kept = true
    setDeadline(entry, entry.deadline, entry.fixed)
    setEvictable(key, false)
  end
  close(entry)
  return recorded > BATCH_BYTES
end

if state[1] and not established or call('EXISTS', FIRST_INDEX) == 1 then
  convertBatch()
  return {notes, 0, 1}
end
establish()
local reached = PLACES
if opener == OPENER_EVICTS then
  call('HDEL', STATE, 'kept')
elseif opener == OPENER_KEEPS then
  reached = walk((call('HGET', STATE, 'kept') or 0) + 0, 2 * BATCH, keep)
  call('HSET', STATE, 'kept', digits(reached))
end
return {notes, isNew and now or 0, reached < PLACES and 1 or 0}
