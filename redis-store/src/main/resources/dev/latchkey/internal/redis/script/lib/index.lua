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
  invalidateNear()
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

-- Deals a set out to its two children, and returns their sizes. The scores stay in the server, since
-- printing and parsing them would take longer than all the rest. Both children are built afresh,
-- so they are packed even if their parent once had a long key.
local function split(kind, parent, left, right)
  -- The children differ in one bit of the place, so one hex digit of the hash decides.
  local _, depth = math.frexp(parent + 0)
  local digit, weight = math.ceil(depth / 4), 2 ^ (-depth % 4)
  parent, left, right = prefix .. kind .. parent, prefix .. kind .. left, prefix .. kind .. right
  local total, upper = call('ZRANGESTORE', left, parent, '0', '-1'), {}
  for _, key in ipairs(call('ZRANGE', parent, '0', '-1')) do
    if tonumber(string.sub(redis.sha1hex(key), digit, digit), 16) % (2 * weight) >= weight then
      upper[#upper + 1] = key
    end
  end
  for from = 1, #upper, BATCH do
    call('ZREM', left, unpack(upper, from, min(#upper, from + BATCH - 1)))
  end
  call('ZDIFFSTORE', right, '2', parent, left)
  call('UNLINK', parent)
  return total - #upper, #upper
end

-- Moves the keys of two sets into their parent, and returns its size.
local function merge(kind, parent, left, right)
  parent, left, right = prefix .. kind .. parent, prefix .. kind .. left, prefix .. kind .. right
  local total = call('ZUNIONSTORE', parent, '2', left, right, 'AGGREGATE', 'MIN')
  call('UNLINK', left, right)
  return total
end

-- Splits a bucket or merges two, if it is time. That replaces any set left from a lost index.
local function rebalance()
  local grows = size > BUCKET_KEYS * buckets
  if not grows and (buckets == 1 or size >= BUCKET_KEYS / 4 * buckets) then
    return
  end
  local number = grows and buckets or buckets - 1
  local parent, left, right = digits(number), digits(2 * number), digits(2 * number + 1)
  local sources = grows and {parent} or {left, right}
  for _, id in ipairs(sources) do
    audit(id)
  end
  if size <= 0 then
    return
  end
  buckets, lastKey = grows and buckets + 1 or number, nil
  if grows then
    local lower, upper = split('b:', parent, left, right)
    call('HSET', SIZES, 'count', buckets, left, lower, right, upper)
    split('d:', parent, left, right)
  else
    call('HSET', SIZES, 'count', buckets, parent, merge('b:', parent, left, right))
    merge('d:', parent, left, right)
  end
  call('HDEL', SIZES, unpack(sources))
  for kind, directory in pairs(directories) do
    call('ZREM', directory, unpack(sources))
    for _, id in ipairs(grows and {left, right} or {parent}) do
      relist(kind, id)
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

-- Adds and schedules new entries that share a deadline, to an index that is not empty, with one
-- write for all to each key that they share. Marks them as 'listed', but for any that is there
-- already or whose bucket refuses it. Returns how many it added.
local function addAllToIndex(entries, kept, deadline)
  local due = deadline < NEVER and digits(deadline)
  local ranks, n = {}, 0
  for _, entry in ipairs(entries) do
    local key, rank = entry.key, digits(kept and -entry.version or entry.version)
    local id = bucketAt(placeOf(key))
    entry.listed = redis.pcall('ZADD', prefix .. 'b:' .. id, 'NX', rank, key) == 1
    if entry.listed then
      local expected = call('HINCRBY', SIZES, id, '1')
      -- The key only seems new if the server has evicted it and its bucket. It may have copies.
      if near and call('ZCARD', prefix .. 'b:' .. id) ~= expected then
        invalidateNear(key)
      end
      if due then
        call('ZADD', prefix .. 'd:' .. id, due, key)
      end
      ranks[n + 1], ranks[n + 2], n = rank, id, n + 2
    end
  end
  if n > 0 then
    size = call('HINCRBY', SIZES, 'entries', string.format('%d', n / 2))
    if not kept then
      call('ZADD', directories['b:'], 'LT', unpack(ranks))
    end
    if due then
      for i = 1, n, 2 do
        ranks[i] = due
      end
      call('ZADD', directories['d:'], 'LT', unpack(ranks))
    end
    for _ = 1, n / 2, BUCKET_KEYS do
      rebalance()
    end
  end
  return n / 2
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

