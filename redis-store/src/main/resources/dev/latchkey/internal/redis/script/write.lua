-- Puts or deletes. The token is checked first, then the condition, then another's lock.
local write, position = readWrite()
local condition, version, token, reports, breaksLocks, intent, owner, topic, checked,
    classesAt = struct.unpack('>ddddddddd', ARGV[2], position)
local entry = open(ARGV[3])
local claim = entry.claim
write.isLoad, write.classes = intent == INTENT_COMPLETE_LOAD, readClasses(classesAt)

if token ~= 0 and claim.token ~= token then
  return answer(entry, LOCK_LOST)
elseif not write.classes then
  return answer(entry, UNREGISTERED)
elseif write.isLoad and claim.token then
  return answerWithEntry(entry, UNMET)
end
local refused = claim.token and token == 0 and breaksLocks == 0
if refused and condition == ANY then
  if not write.value then
    invalidate(entry, write) -- The database has changed, whether or not the entry may go.
  end
  return answer(entry, LOCKED, remainingLease(entry))
end
local busy = claim.hold and meetHold(entry, intent, owner, topic)
if busy then
  return busy
end

-- An entry that the caller cannot decode is absent if it may be evicted, which matters to a
-- condition. If it must be kept, a call that returns it has to fail before it changes anything.
evictIfUnreadable(entry, checked)
local found, kept = entry.version, not write.evictable or claim.token
local decides = condition ~= ANY and (condition ~= VERSION or found == version)
if found and found ~= checked and (kept and reports == REPORT_PREVIOUS or not kept and decides) then
  return answer(entry, UNCHECKED, kept and 1 or 0, found, entry.deadline, valueOf(entry))
end

entry.unchecked = found and not kept and reports ~= REPORT_NOTHING
local previous = (entry.unchecked or found and reports == REPORT_PREVIOUS) and valueOf(entry)
if condition == ABSENT and found or condition == PRESENT and not found
    or condition == VERSION and found ~= version then
  return answer(entry, UNMET, 0, found, entry.deadline, previous)
elseif refused then
  return answer(entry, LOCKED, remainingLease(entry))
end
if found and entry.deadline <= now then
  write.onUpdate = write.onCreate
end
write.isReload = write.isLoad and condition == VERSION
if write.isReload and entry.fixed == FLAG_FIXED and write.fixed == 0 then
  write.onUpdate = KEEP
end
return checkWatch(entry, write) or apply(entry, write, previous)
