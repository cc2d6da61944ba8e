-- Reads what write.lua and commit.lua both begin with. Returns it, and where their own numbers are.
local function readWrite()
  local onCreate, onUpdate, fixed, ceiling, evictable, limit, noRoom, earliest, latest, sent,
      tags, position = struct.unpack('>ddddddddddI4c0', ARGV[2])
  return {value = ARGV[4], onCreate = onCreate, onUpdate = onUpdate, fixed = fixed,
      ceiling = ceiling, evictable = evictable == 1, limit = limit, noRoom = noRoom == 1,
      earliest = earliest, latest = latest, sent = sent, tags = tags}, position
end

-- Finds out whether the write is outdated. Its watch began between 'earliest' and 'latest', and if
-- the key changed between the two, this returns a reply that asks the caller to be more exact. It
-- cannot be 'sent' in the future, unless the clock was set back and the caller does not know yet.
-- Before any write gives tags, the cache has to be where a removal from the namespace looks.
local function checkWatch(entry, write)
  if #write.tags > 1 and not tagged and not write.noRoom then
    return answer(entry, UNLISTED)
  elseif write.earliest == NEVER then
    return
  end
  forgetIfVanished(entry)
  local written = not entry.foreign and not entry.loaded and entry.version or 0
  local changed = max(written, stampOf(entry.key), classesOutdatedAt(write.classes),
      tagsRemovedAt(entry, write))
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
  if write.isLoad and not stores and (write.value or write.outdated) then
    return answer(entry, write.outdated and CANCELLED or NO_EFFECT)
  elseif stores and write.noRoom and entry.claim.token then
    return redis.error_reply('OOM A locked entry cannot be evicted to make room')
  end
  forgetIfVanished(entry)
  endLock(entry)
  if write.isReload then
    call('UNLINK', prefix .. 'r:' .. digits(found))
    if not entry.loaded then
      stamp(entry.key, found) -- The loaded entry will not answer for the put that it replaces.
    end
  end
  if not stores then
    local version = invalidate(entry, write, found and remove(entry, REMOVED))
    local status = write.outdated and CANCELLED or found and DONE or NO_EFFECT
    return answer(entry, status, status == DONE and version, found, deadline, previous)
  end

  store(entry, write)
  local version = entry.version
  entry.contested = not write.isLoad and noteInvalidation(write.classes)
  if not found then
    noteCreation(entry, write.classes)
  end
  if write.evictAtOnce or write.noRoom then
    evict(entry, write.noRoom)
  end
  local reply = answer(entry, DONE, version, found, deadline, previous)
  if not found and write.limit < NEVER then
    enforce(write.limit, entry.key)
  end
  if not found and paysForTidying(entry.key) then
    forgetSomeVanished()
  end
  -- Sweeps have one turn among all the writes. If they fall behind, each write expires more entries
  -- than it adds. Listeners hear of those from the stream, since they are not this call's doing.
  if sweepDue + SWEEP_LAG < now then
    listening = false
    expireDue(2)
  end
  return reply
end
