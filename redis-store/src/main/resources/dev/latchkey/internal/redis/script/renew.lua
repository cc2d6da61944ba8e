-- Makes a lock end one lease from now. After its last lease it is released, and is renewed no more,
-- not even by a request that was already on its way.
local token, lease, last = struct.unpack('>ddd', ARGV[2])
local entry = open(ARGV[3])
local claim = entry.claim
if claim.token ~= token or claim.released and last == 0 then
  return answer(entry, LOCK_LOST)
end
claim.lockEnds, claim.released, entry.changed = after(lease), last == 1 or nil, true
return answer(entry, DONE)
