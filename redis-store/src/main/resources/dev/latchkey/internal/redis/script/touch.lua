-- Fixes an entry's lifetime. That does no harm to one that the caller then finds it has to evict.
local version, lifetime, breaksLocks, owner, topic, evictable = struct.unpack('>dddddd', ARGV[2])
local entry = open(ARGV[3])
if not isVisible(entry) or version ~= 0 and version ~= entry.version then
  return answer(entry, UNMET)
elseif entry.claim.token and breaksLocks == 0 then
  return answer(entry, LOCKED, remainingLease(entry))
end
local busy = entry.claim.hold and meetHold(entry, INTENT_WRITE, owner, topic)
if busy then
  return busy
elseif not entry.version then
  return answer(entry, UNMET)
end
entry.unchecked = evictable == 1 and not entry.claim.token
endLock(entry)
setDeadline(entry, after(lifetime), 1)
return answer(entry, DONE, 0, entry.version, nil, entry.unchecked and valueOf(entry))
