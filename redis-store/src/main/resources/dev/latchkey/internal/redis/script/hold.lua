-- Holds a key. Returns the entry, and what is left of a lock that the caller has no token for.
local id, lease, intent, kindIfPresent, kindIfAbsent, token, withValue, owner, topic, checked,
    classesAt = struct.unpack('>dddddddddd', ARGV[2])
local entry = open(ARGV[3])
local claim = entry.claim
if token ~= 0 and claim.token ~= token then
  return answer(entry, LOCK_LOST)
elseif not readClasses(classesAt) then
  return answer(entry, UNREGISTERED)
end
local busy = claim.hold and meetHold(entry, intent, owner, topic)
if busy then
  return busy
end
evictIfUnreadable(entry, checked)

local kind = entry.version and kindIfPresent or kindIfAbsent
local async = kind == ASYNC_LOAD
claim.hold = {id = id, owner = not async and owner or nil, since = counter, outer = claim.hold,
    load = kind == LOAD or async or nil, async = async or nil, fill = kind == FILL or nil,
    pinning = kind == UNDER_LOCK or nil, absent = not entry.version or nil}
if claim.hold.load or claim.hold.fill then
  claim.hold.began = max(counter + 1, versionAt(now))
end
claim.holdEnds, entry.changed = after(lease), true
local remaining = claim.token and token == 0 and remainingLease(entry) or 0
local overdue = entry.version and entry.deadline <= now
return answerWithEntry(entry, overdue and OVERDUE or DONE, remaining, withValue == 1)
