-- Invalidations for near caches. Each takes the next number, and stays in a sorted set until every
-- session has acknowledged it. A script's first few are published with their keys. For the others,
-- one notice has the sessions come and fetch them.
local function isKeptNear()
  return near and near[NEAR_ENDS] > now
end

local function saveNear()
  call('HSET', STATE, 'near', struct.pack(NEAR_LAYOUT, unpack(near, 1, NEAR_MET - 1)))
end

-- Invalidates the copies of a key, or without one all copies. Sessions that have fallen far behind
-- lose all theirs too, which bounds the set.
local function invalidateNear(key)
  if not isKeptNear() then
    return
  end
  local number = near[NEAR_LAST] + 1
  local text = digits(number)
  near[NEAR_LAST], near[NEAR_MET] = number, number
  if key and number - max(near[NEAR_SETTLED], near[NEAR_ALL]) <= MOST_INVALIDATIONS then
    call('ZADD', prefix .. 'invalidations', text, key)
  else
    near[NEAR_ALL], key = number, nil
    call('UNLINK', prefix .. 'invalidations')
  end
  saveNear()
  local published = near.published or 0
  if key and #key <= LONGEST_PUBLISHED_KEY and published < MOST_PUBLISHED_KEYS then
    near.published = published + 1
    wake(digits(near[NEAR_EPOCH]) .. ':' .. text .. NOTICE_KEY .. prefix .. ' ' .. key)
  elseif published <= MOST_PUBLISHED_KEYS then
    near.published = MOST_PUBLISHED_KEYS + 1
    notify(NOTICE_INVALIDATED, now)
  end
end

-- Call it before any change to an entry that its copies would not survive.
local function recallCopies(entry)
  if entry.near or entry.foreign then
    entry.near = false
    invalidateNear(entry.key)
  end
end

-- The state outlasts the last session by a while, since it says that there may be others of which
-- the server has lost track.
local function forgetNearIfUnused()
  if near and not isKeptNear() then
    call('UNLINK', prefix .. 'invalidations')
    if near[NEAR_ENDS] + NEAR_MEMORY < now then
      call('HDEL', STATE, 'near', 'nearServer', 'nearWaited', 'sessions')
    end
  end
end

