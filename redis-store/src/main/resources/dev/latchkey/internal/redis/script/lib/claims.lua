-- A key's claim is its lock (token, lockEnds, lockOwner), the line for that (waiters), its hold
-- (hold, holdEnds), and the topic on which somebody waits for the hold to end. A lock also
-- notes the walks of drop-class.lua that had to pass its entry (spared), and a version that is to be
-- evicted when it ends (outdated). Either notes that eviction had to pass it (passed). A script
-- opens a key, changes it, and closes it.
--
-- The stored fields of a hold are shared with other releases, so their names must stay:
--   id, owner            which hold it is, and whose, if it is a thread's
--   since                the last version issued when it began
--   began                of a load or a FILL, the least version that could be issued after that
--   load, fill, pinning  its kind is LOAD, FILL or UNDER_LOCK. With none of them it is WRITE.
--   async                the load is an ASYNC_LOAD
--   absent               it began on an absent key
--   void                 it is cancelled
--   outdated             it began on an entry that was outdated, so what it commits is evicted
--   outer                the same owner's cancelled hold, which resumes when this one ends
local function endLock(entry)
  if entry.claim.token then
    if entry.claim.spared then
      endSparing(entry)
    end
    -- A negative note says for how long a lock was held.
    notes[#notes + 1] = -1 - max(0, min(now, entry.lockDue or now) - timeOf(entry.claim.token))
    entry.claim.token, entry.claim.lockEnds, entry.claim.spared = nil, nil, nil
    entry.claim.lockOwner, entry.claim.released, entry.ended = nil, nil, true
  end
end

local function endHold(entry, outer)
  entry.claim.hold = outer
  entry.claim.holdEnds = outer and entry.claim.holdEnds
  entry.ended = true
end

-- An entry that expired under a hold is kept for that hold's commit, and absent to other calls.
local function isVisible(entry)
  return entry.version and (entry.deadline > now or entry.claim.token ~= nil)
end

-- A cancelled load excludes nobody. Other cancelled holds do, since the cache's writer may be
-- running under them. Neither will commit, so an expired entry is no longer kept for it.
local function cancelHold(entry)
  if entry.claim.hold.load then
    endHold(entry)
  else
    entry.claim.hold.void, entry.changed = true, true
  end
  if entry.version and not isVisible(entry) then
    remove(entry, EXPIRED)
  end
end

-- Looks up Intent.meet, which LuaScript.java writes in with a byte for each answer.
local function verdictOn(hold, intent, own)
  local kind = hold.async and ASYNC_LOAD or hold.load and LOAD or hold.fill and FILL
      or hold.pinning and UNDER_LOCK or WRITE
  return string.byte(VERDICTS, (intent * HOLD_KINDS + kind) * 2 + (own and 2 or 1))
end

-- A lease cannot lapse while its holder is between the check of the token and the commit. A free
-- lock is kept for the head of its line.
local function lockDue(claim)
  return claim.hold and claim.hold.pinning and claim.token and max(claim.lockEnds, claim.holdEnds)
      or claim.lockEnds or claim.waiters and claim.waiters[1].ends
end

-- A claimed entry does not expire, and has no native TTL, until the claim ends.
local function expiryDue(entry)
  local claim = entry.claim
  return not (claim.token or claim.hold) and entry.deadline ~= NEVER and entry.deadline or nil
end

-- The commit of a hold must not take the eviction for a loss of data.
local function evictPastHold(entry)
  if entry.claim.hold then
    entry.claim.hold.absent, entry.changed = true, true
  end
  evict(entry)
end

local function expireIfDue(entry)
  local claim = entry.claim
  if claim.outdated and not claim.token then
    if entry.version == claim.outdated then
      evictPastHold(entry)
    end
    claim.outdated, entry.changed = nil, true
  end
  if (expiryDue(entry) or NEVER) <= now then
    remove(entry, EXPIRED)
  end
end

-- An entry that the server has evicted took its mark with it, so only the index can tell.
local function noticeVanishedCopy(key)
  if isKeptNear() and loadIndex() > 0 then
    audit(bucketOf(key))
    if call('ZSCORE', prefix .. 'b:' .. bucketOf(key), key) then
      invalidateNear(key)
    end
  end
end

local opened -- Until then, the claim that came with the state is current.

-- Loads a key and applies what time, and any clear or removeAll under way, have done to it.
local function open(key, unclaimed)
  local packed = not unclaimed and claimOfArgument
  if not unclaimed and (opened or key ~= ARGV[3]) then
    packed = call('HGET', STATE, 'c:' .. key)
  end
  opened = true
  local claim = packed and cmsgpack.unpack(packed) or {}
  local entry = readEntry(key)
  entry.claim = claim
  if meetInvalidation then
    meetInvalidation(key)
  end
  if near and not entry.version then
    noticeVanishedCopy(key)
  end
  entry.expiryDue = expiryDue(entry)
  entry.backstop = not entry.kept and entry.expiryDue
  if entry.version and entry.version < cleared then
    discard(entry)
  end
  if packed then
    local hold = claim.hold
    entry.lockDue, entry.holdDue = lockDue(claim), claim.holdEnds
    if hold and claim.holdEnds <= now then
      endHold(entry)
    elseif hold and not hold.void and (hold.since < cleared
        or hold.since < emptied and verdictOn(hold, INTENT_REMOVE, false) == CANCELS) then
      cancelHold(entry)
    end
    if claim.token and claim.token < cleared then
      endLock(entry)
    elseif claim.token and lockDue(claim) <= now then
      local lapsed = not claim.released
      endLock(entry)
      if lapsed then
        notes[#notes + 1] = LOCK_LAPSED
      end
    end
    if claim.waiters then
      dropWaiters(entry)
    end
  end
  expireIfDue(entry)
  return entry
end

local function reschedule(set, key, before, due)
  if due and due ~= before then
    call('ZADD', prefix .. set, digits(due), key)
    sweepBy(due)
  elseif before and not due then
    call('ZREM', prefix .. set, key)
  end
end

-- Saves the claim, and keeps the sorted sets of what falls due in step with the key.
local function close(entry)
  local claim, key = entry.claim, entry.key
  expireIfDue(entry)
  if entry.ended and claim.topic then
    wake(claim.topic)
    claim.topic = nil
  end
  if claim.waiters and not claim.token and (entry.ended or entry.advanced) then
    wake(digits(claim.waiters[1].id))
  end
  if entry.changed or entry.ended then
    if claim.token or claim.hold or claim.waiters then
      establish()
      call('HSET', STATE, 'c:' .. key, cmsgpack.pack(claim))
    else
      call('HDEL', STATE, 'c:' .. key)
      if claim.passed and entry.version and not entry.kept then
        setEvictable(key, true)
      end
    end
    reschedule('locks', key, entry.lockDue, lockDue(claim))
    reschedule('holds', key, entry.holdDue, claim.holdEnds)
  end
  local due = expiryDue(entry)
  if due and (entry.created or due < (entry.expiryDue or NEVER)) then
    schedule(key, due)
    sweepBy(due)
  end
  -- A native TTL frees the entry if no client is there to sweep it, but also lets Redis evict it.
  local backstop = not entry.kept and due
  if backstop and (backstop ~= entry.backstop or entry.created) then
    call('PEXPIREAT', entry.name, digits(backstop / 1000 + BACKSTOP_DELAY))
  elseif entry.backstop and not backstop and entry.version then
    call('PERSIST', entry.name)
  end
end

local function remainingLease(entry)
  return max(1, entry.claim.lockEnds - now)
end

-- Closes the key and makes the reply. 'found' is the version that was there, if any. If the entry is
-- 'unchecked', it was there only if the caller can decode the value.
local function answer(entry, status, number, found, deadline, value)
  local reply = {notes, status, number or 0, entry.deadline or NEVER, found or 0, deadline or 0,
      value or false, entry.contested and 1 or 0, entry.unchecked and 1 or 0}
  close(entry)
  return reply
end

local function answerWithEntry(entry, status, number, withValue)
  if not isVisible(entry) then
    return answer(entry, status, number)
  end
  return answer(entry, status, number, entry.version, entry.deadline, withValue and valueOf(entry))
end

local function askToBeWoken(entry, topic)
  if not entry.claim.topic then
    entry.claim.topic, entry.changed = digits(topic), true
  end
end

-- Does what the intent does about the key's hold. Returns the reply if the caller cannot go on.
local function meetHold(entry, intent, owner, topic)
  local hold = entry.claim.hold
  local verdict = verdictOn(hold, intent, hold.owner == owner)
  if verdict == CANCELS then
    cancelHold(entry)
  elseif verdict == YIELDS then
    return answerWithEntry(entry, UNMET)
  elseif verdict == WAITS and hold.owner == owner then
    return answer(entry, REENTERED, hold.id)
  elseif verdict == WAITS then
    askToBeWoken(entry, topic)
    return answer(entry, BUSY)
  end
end
