-- Evicting entries, and tidying up after a server that does so itself.

-- Drops what is left of an entry that the server itself evicted or expired. Its version went with
-- it, and may have been the latest.
local function forgetIfVanished(entry)
  if entry.version or entry.discarded or not removeFromIndex(entry.key) then
    return false
  end
  establish()
  if tagged then
    setTagList(entry.key, '')
  end
  notes[#notes + 1] = ENTRY_EVICTED
  if #entry.key <= LARGEST_KEY then
    stamp(entry.key, counter)
    if isRecording() then
      record(EVICTED, nextVersion(), entry.key)
    end
  end
  return true
end

-- Checks one bucket, chosen by chance, and returns whether to check another: it had lost entries,
-- or it was empty and so says nothing of the rest. A script that checks several numbers its turns.
local function forgetSomeVanished(turn)
  if loadIndex() == 0 then
    return false
  end
  local id = digits(buckets + (now + (turn or 0)) % buckets)
  audit(id)
  relist('b:', id) -- The server may have evicted the directories too.
  relist('d:', id)
  local keys, names = call('ZRANDMEMBER', prefix .. 'b:' .. id, BATCH), {}
  for i, key in ipairs(keys) do
    names[i] = prefix .. 'e:' .. key
  end
  if #keys == 0 or call('EXISTS', unpack(names)) == #keys then
    return #keys == 0
  end
  local found = false
  for i, key in ipairs(keys) do
    if call('EXISTS', names[i]) == 0 then
      local entry = open(key)
      found = forgetIfVanished(entry) or found
      close(entry)
    end
  end
  return found
end

-- A server that evicts does so as fast as entries are created, so some of them pay for tidying up.
local function paysForTidying(key)
  return placeOf(key) % (BUCKET_KEYS / 2) == 0
end

-- Takes out the oldest entries with 'drop', for as long as 'wanted' says, and stops at the key that
-- is 'spared'. Returns whether to be called again. An entry that is claimed leaves the order of
-- eviction until its claim ends, so that no call has to pass it twice.
local function evictOldest(wanted, drop, spared)
  for _ = 1, BATCH do
    local id = wanted() and call('ZRANGE', directories['b:'], '0', '0')[1]
    local key = id and firstIn('b:', id)
    if not id or key and key == spared then
      return false
    elseif recorded > BATCH_BYTES and not spared then
      break
    elseif not key or bucketOf(key) ~= id then
      call('UNLINK', prefix .. 'b:' .. id) -- The server has evicted a part of the index.
      relist('b:', id)
    else
      local entry = open(key)
      local claimed = entry.claim.token or entry.claim.hold
      if entry.version and (claimed or entry.kept) then
        setEvictable(key, false)
        entry.claim.passed, entry.changed = true, claimed
      elseif entry.version then
        drop(entry)
      end
      forgetIfVanished(entry)
      close(entry)
    end
  end
  return true
end

local function enforce(limit, spared)
  return evictOldest(function() return loadIndex() > limit end, function(entry) evict(entry) end,
      spared)
end

-- Expires up to so many entries, and returns whether there may be more. One that turns out to live
-- longer than was scheduled is scheduled again as it is closed.
local function expireDue(most)
  local left, due = most, digits(now)
  local ids = call('ZRANGE', directories['d:'], '-inf', due, 'BYSCORE', 'LIMIT', 0, most)
  for _, id in ipairs(ids) do
    local bucket = prefix .. 'd:' .. id
    for _, key in ipairs(call('ZRANGE', bucket, '-inf', due, 'BYSCORE', 'LIMIT', 0, left)) do
      if recorded > BATCH_BYTES then
        return true
      end
      call('ZREM', bucket, key)
      local entry = open(key)
      entry.expiryDue, left = nil, left - 1
      forgetIfVanished(entry)
      close(entry)
    end
    relist('d:', id)
    if left == 0 then
      return true
    end
  end
  -- Buckets that were merged on the way are listed under another number.
  return #ids > 0 and call('ZCOUNT', directories['d:'], '-inf', due) > 0
end

