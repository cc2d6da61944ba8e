-- A watch asks when its key last changed. An entry answers with its version, and for a key that is
-- gone a stamp does: a short hash of the key, with the version of that change. A stamp is forgotten
-- by raising the floor to it, which outdates the older watches of every key.
local STAMPS = prefix .. 'stamps'

local function hashOf(key)
  return string.sub(redis.sha1hex(key), 1, 12)
end

-- The state has the latest stamp, to stand in for them all once the set has expired or is evicted.
local function noticeLostStamps()
  if stamped and call('EXISTS', STAMPS) == 0 then
    raiseFloor(stamped)
    stamped = nil
    call('HDEL', STATE, 'stamped')
  end
end

local function forgetOldestStamps(count)
  local forgotten = call('ZPOPMIN', STAMPS, count)
  raiseFloor(forgotten[#forgotten] + 0)
end

local function stamp(key, version)
  if version <= max(floor, cleared, emptied) then
    return
  elseif version < versionAt(now - STAMP_LIFETIME) then
    return raiseFloor(version)
  end
  noticeLostStamps()
  call('ZADD', STAMPS, 'GT', digits(version), hashOf(key))
  if version > (stamped or 0) then
    stamped = version
    call('HSET', STATE, 'stamped', digits(version))
    call('PEXPIRE', STAMPS, STAMP_LIFETIME / 1000)
  end
  if call('ZCARD', STAMPS) > MOST_STAMPS then
    forgetOldestStamps(1)
  end
end

-- Returns a version that is no older than the key's last change, apart from its present entry.
local function stampOf(key)
  establish()
  audit(bucketOf(key))
  noticeLostStamps()
  return max(floor, cleared, emptied, call('ZSCORE', STAMPS, hashOf(key)) or 0)
end

-- Forgets a batch of old stamps, and returns whether there are more.
local function pruneStamps()
  local old = stamped and call('ZCOUNT', STAMPS, '-inf', digits(versionAt(now - STAMP_LIFETIME)))
  if old and old > 0 then
    forgetOldestStamps(min(old, 8 * BATCH))
  end
  noticeLostStamps()
  return old and old > 8 * BATCH
end

