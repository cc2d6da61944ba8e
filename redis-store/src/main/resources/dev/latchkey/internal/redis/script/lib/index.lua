-- The index has every key, with its rank: its version at creation, negated while it cannot be
-- evicted. It is also the only trace of an entry that the server has evicted.
--
-- One sorted set would take more memory than a small entry does. So the keys are spread over
-- buckets, which are small enough for Redis to keep each as a packed list. A key's place is a hash
-- of it, and a bucket has a range of places. The buckets are the leaves of a binary tree, numbered
-- as in a heap: n buckets have the numbers from n to 2n - 1, and the next to split is n. That is
-- Litwin's linear hashing, on the high bits so that a walk by places survives any resizing.
--
-- Each bucket has a second set, of the keys that expire, by a time no later than their deadline.
-- For both kinds a directory lists the buckets by their least positive score.
local SIZES = prefix .. 'buckets'
local directories = {['b:'] = prefix .. 'oldest', ['d:'] = prefix .. 'earliest'}
local size, buckets
local places, lastKey, lastBucket = {}, nil, nil

-- Entries may have vanished unnoticed, and those that are left may be in no bucket.
local function noteLostIndex()
  reindex = true
  call('HSET', STATE, 'reindex', '1')
  raiseFloor(counter)
end

-- Returns the number of entries.
local function loadIndex()
  if not size then
    local stored = call('HMGET', SIZES, 'entries', 'count')
    size, buckets = (stored[1] or 0) + 0, (stored[2] or 1) + 0
    if size == 0 and call('HDEL', STATE, 'indexed') == 1 then
      noteLostIndex()
    end
  end
  return size
end

local function placeOf(key)
  places[key] = places[key] or tonumber('0x' .. string.sub(redis.sha1hex(key), 1, 13))
  return places[key]
end

-- Returns the bucket that has a place, and the first place of the next.
local function bucketAt(place)
  loadIndex()
  local _, depth = math.frexp(buckets)
  local width = PLACES / 2 ^ depth
  if PLACES + place >= 2 * buckets * width then
    width = 2 * width
  end
  local id = math.floor((PLACES + place) / width)
  return string.format('%d', id), (id + 1) * width - PLACES
end

local function bucketOf(key)
  if key ~= lastKey then
    lastKey, lastBucket = key, bucketAt(placeOf(key))
  end
  return lastBucket
end

-- Returns a bucket's key with the least positive score, and that score.
local function firstIn(kind, id)
  return unpack(call('ZRANGE', prefix .. kind .. id, '(0', '+inf', 'BYSCORE', 'LIMIT', '0', '1',
      'WITHSCORES'))
end

local function relist(kind, id)
  local key, score = firstIn(kind, id)
  if key then
    call('ZADD', directories[kind], score, id)
  else
    call('ZREM', directories[kind], id)
  end
end

-- Counts keys that a bucket has gained or lost. An index that is empty leaves nothing behind.
local function count(id, change)
  size = size + change
  if size > 0 then
    call('HINCRBY', SIZES, id, string.format('%d', change))
    call('HSET', SIZES, 'entries', string.format('%d', size))
  else
    size, buckets, lastKey = 0, 1, nil
    call('UNLINK', SIZES, prefix .. 'd:' .. id, directories['b:'], directories['d:'])
    call('HDEL', STATE, 'indexed', 'unlisted')
  end
end

-- Finds out whether the server has evicted a bucket.
local function audit(id)
  local change = size > 0 and call('ZCARD', prefix .. 'b:' .. id) - (call('HGET', SIZES, id) or 0)
  if change and change ~= 0 then
    count(id, change)
    noteLostIndex()
  end
end

-- Moves the keys of one bucket into two, or of two into one.
local function resize(change, sources, targets)
  buckets, lastKey = buckets + change, nil
  call('HSET', SIZES, 'count', buckets)
  for kind in pairs(directories) do
    for _, id in ipairs(targets) do
      call('UNLINK', prefix .. kind .. id) -- One may be left from an index that was lost.
    end
    for _, source in ipairs(sources) do
      local members = call('ZRANGE', prefix .. kind .. source, '0', '-1', 'WITHSCORES')
      call('UNLINK', prefix .. kind .. source)
      relist(kind, source)
      for from = 1, #members, 2 * BATCH do
        local moved = {}
        for i = from, min(#members, from + 2 * BATCH - 1), 2 do
          local id = bucketOf(members[i])
          local list = moved[id] or {}
          moved[id], list[#list + 1], list[#list + 2] = list, members[i + 1], members[i]
        end
        for id, list in pairs(moved) do
          local added = call('ZADD', prefix .. kind .. id, unpack(list))
          if kind == 'b:' then
            call('HINCRBY', SIZES, id, added)
          end
        end
      end
    end
    for _, id in ipairs(targets) do
      relist(kind, id)
    end
  end
  call('HDEL', SIZES, unpack(sources))
end

local function rebalance()
  local change = size > BUCKET_KEYS * buckets and 1
      or buckets > 1 and size < BUCKET_KEYS / 4 * buckets and -1
  if change then
    local parent = min(buckets, buckets + change)
    local one, two = {digits(parent)}, {digits(2 * parent), digits(2 * parent + 1)}
    local sources = change == 1 and one or two
    for _, id in ipairs(sources) do
      audit(id)
    end
    if size > 0 then
      resize(change, sources, change == 1 and two or one)
    end
  end
end

-- A key that is there already keeps its rank.
local function addToIndex(key, version, kept)
  if loadIndex() == 0 then
    call('UNLINK', prefix .. 'b:1')
    call('HSET', STATE, 'indexed', '1')
  end
  local id = bucketOf(key)
  if call('ZADD', prefix .. 'b:' .. id, 'NX', kept and '-' .. version or version, key) == 1 then
    if not kept then
      call('ZADD', directories['b:'], 'LT', version, id)
    end
    count(id, 1)
    rebalance()
  end
end

-- Returns whether the key was there.
local function removeFromIndex(key)
  local id = loadIndex() > 0 and bucketOf(key)
  if not id or call('ZREM', prefix .. 'b:' .. id, key) == 0 then
    return false
  end
  relist('b:', id)
  if call('ZREM', prefix .. 'd:' .. id, key) == 1 then
    relist('d:', id)
  end
  call('ZREM', prefix .. 'contested', key)
  count(id, -1)
  rebalance()
  return true
end

local function setEvictable(key, evictable)
  local id = bucketOf(key)
  local rank = call('ZSCORE', prefix .. 'b:' .. id, key)
  if rank then
    call('ZADD', prefix .. 'b:' .. id, digits(math.abs(rank) * (evictable and 1 or -1)), key)
    relist('b:', id)
  end
end

local function schedule(key, deadline)
  local id, due = bucketOf(key), digits(deadline)
  call('ZADD', prefix .. 'd:' .. id, due, key)
  call('ZADD', directories['d:'], 'LT', due, id)
end

