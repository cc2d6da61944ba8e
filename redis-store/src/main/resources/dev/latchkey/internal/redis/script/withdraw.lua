-- Takes a waiter out of the line for a lock.
local ticket = struct.unpack('>d', ARGV[2])
local entry = open(ARGV[3])
if entry.claim.waiters then
  dropWaiters(entry, ticket)
end
return answer(entry, DONE)
