-- Grants a lock, and returns its token and the entry. A caller that waits has a ticket, and is in
-- line until it has its last answer. Its JVM's next waiter then takes its place.
local lease, onlyIfPresent, owner, topic, checked, ticket, arrived, stays, successor, successorArrived,
    holderAt = struct.unpack('>dddddddddd', ARGV[2])
local entry = open(ARGV[3])
local claim = entry.claim
local head = claim.waiters and claim.waiters[1]
local refusal = claim.token and remainingLease(entry)
    or head and head.id ~= ticket and head.arrived <= arrived and head.ends - now
local wanted = not refusal and (onlyIfPresent == 0 or isVisible(entry))

if ticket ~= 0 and (refusal and stays == 1 or wanted and claim.hold) then
  enlist(entry, ticket, arrived)
  entry.advanced = entry.advanced and claim.waiters[1].id ~= ticket -- It need not wake itself.
end
if refusal and stays == 1 then
  return answer(entry, LOCKED, refusal)
end
local busy = wanted and claim.hold and meetHold(entry, INTENT_LOCK, owner, topic)
if busy then
  return busy
end

if claim.waiters then
  dropWaiters(entry, ticket)
end
if successor ~= 0 then
  enlist(entry, successor, successorArrived)
end
if not wanted then
  return answer(entry, refusal and LOCKED or UNMET, refusal)
end
evictIfUnreadable(entry, checked)
if onlyIfPresent == 1 and not entry.version then
  return answer(entry, UNMET)
end
claim.token, claim.lockEnds, entry.changed = nextVersion(), after(lease), true
claim.lockOwner = string.sub(ARGV[2], holderAt)
return answerWithEntry(entry, DONE, claim.token, true)
