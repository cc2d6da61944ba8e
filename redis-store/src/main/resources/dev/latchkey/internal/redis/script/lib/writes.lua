-- Drops what is left of an entry that the server itself evicted or expired. Its version went with
-- it, and may have been the latest.
local function forgetIfVanished(entry)
  if entry.version or entry.discarded or not removeFromIndex(entry.key) then
    return false
  end
  establish()
  notes[#notes + 1] = ENTRY_EVICTED
  if #entry.key <= LARGEST_KEY then
    stamp(entry.key, counter)
    if isRecording() then
      record(EVICTED, nextVersion(), entry.key)
    end
  end
  return true
end

-- Evicts the oldest entries that are not claimed. Returns whether to be called again.
--
-- Claimed entries may fill many batches, so a call that runs out of steps notes the place in the
-- index that it has passed. Eviction starts over at the end, or when a sweep finds nothing to do.
local function enforce(limit, spared)
  local excess = call('ZCARD', prefix .. 'index') - limit
  if excess <= 0 then
    if not spared then
      call('HDEL', STATE, 'passed')
    end
    return false
  end
  local passed = call('HGET', STATE, 'passed') or '0'
  for _ = 1, BATCH do
    local key, place = unpack(call('ZRANGE', prefix .. 'index', '(' .. passed, '+inf', 'BYSCORE',
        'LIMIT', 0, 1, 'WITHSCORES'))
    if not key or key == spared then
      call('HDEL', STATE, 'passed')
      return false
    elseif recorded > BATCH_BYTES and not spared then
      break
    end
    local entry = open(key)
    if entry.version and (entry.claim.token or entry.claim.hold) then
      passed = place
    else
      excess = excess - 1
      if entry.version then
        evict(entry)
      end
      forgetIfVanished(entry)
    end
    close(entry)
    if excess == 0 then
      return false
    end
  end
  call('HSET', STATE, 'passed', passed)
  return true
end

-- Reads what write.lua and commit.lua both begin with. Returns it, and where their own numbers are.
local function readWrite()
  local onCreate, onUpdate, fixed, ceiling, limit, earliest, latest, sent, position =
      struct.unpack('>dddddddd', ARGV[2])
  return {value = ARGV[4], onCreate = onCreate, onUpdate = onUpdate, fixed = fixed,
      ceiling = ceiling, limit = limit, earliest = earliest, latest = latest, sent = sent}, position
end

-- Finds out whether the write is outdated. Its watch began between 'earliest' and 'latest', and if
-- the key changed between the two, this returns a reply that asks the caller to be more exact. It
-- cannot be 'sent' in the future, unless the clock was set back and the caller does not know yet.
local function checkWatch(entry, write)
  if write.earliest == NEVER then
    return
  end
  forgetIfVanished(entry)
  local written = not entry.foreign and not entry.loaded and entry.version or 0
  local changed = max(written, stampOf(entry.key), classesOutdatedAt(write.classes))
  write.outdated = now < write.sent or changed >= versionAt(write.earliest)
  if write.outdated and now >= write.sent and timeOf(changed) < write.latest then
    return answer(entry, UNSURE, timeOf(changed))
  end
end

-- Outdates the key's watches, for a change that leaves no entry to do so. Returns its version.
local function invalidate(entry, write, version)
  version = version or nextVersion()
  stamp(entry.key, version)
  entry.contested = noteInvalidation(write.classes)
  return version
end

-- Drops an entry that may have missed a write, and waits for no claim. A locked one is not
-- evictable, so it goes when the lock ends, unless the holder replaces it.
local function outdate(entry)
  local claim = entry.claim
  if claim.hold and verdictOn(claim.hold, INTENT_REMOVE, false) == CANCELS then
    cancelHold(entry)
  end
  if entry.version and claim.token then
    claim.outdated, entry.changed = entry.version, true
  elseif entry.version then
    if claim.hold then
      claim.hold.outdated = true
    end
    evictPastHold(entry)
  end
end

-- Stores or deletes, ends the key's lock, and makes the reply. A load that is outdated changes
-- nothing. Any other put then deletes, since it is not known which value the database has.
local function apply(entry, write, previous)
  local found, deadline = entry.version, entry.deadline
  local stores = write.value and not write.outdated and (found or write.onCreate ~= 0)
  if write.isLoad and not stores then
    return answer(entry, write.outdated and CANCELLED or NO_EFFECT)
  end
  forgetIfVanished(entry)
  endLock(entry)
  if not stores then
    local version = invalidate(entry, write, found and remove(entry, REMOVED))
    local status = write.outdated and CANCELLED or found and DONE or NO_EFFECT
    return answer(entry, status, status == DONE and version, found, deadline, previous)
  end

  store(entry, write.value, found and write.onUpdate or write.onCreate, write.fixed, write.ceiling,
      write.isLoad)
  local version = entry.version
  entry.contested = not write.isLoad and noteInvalidation(write.classes)
  if write.evictAtOnce then
    evict(entry)
  end
  local reply = answer(entry, DONE, version, found, deadline, previous)
  if not found and write.limit < NEVER then
    enforce(write.limit, entry.key)
  end
  return reply
end

