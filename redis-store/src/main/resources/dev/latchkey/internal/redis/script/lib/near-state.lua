-- What the partition knows of near caches, or nil if it has had none lately. It goes into the reply
-- as it is when the script ends, and the caller waits as it says. NearState.java explains its
-- fields, and NearGate.java the protocol.
--
-- meetInvalidation is there only while some keys' invalidations are not yet acknowledged. Whoever
-- touches such a key has to wait for that one, though its entry is no longer marked, or is gone.
local near, meetInvalidation = state[12] and {struct.unpack(NEAR_LAYOUT, state[12])}, nil
if near then
  if near[NEAR_ENDS] > now and near[NEAR_LAST] > max(near[NEAR_SETTLED], near[NEAR_ALL]) then
    local pending = prefix .. 'invalidations'
    if call('EXISTS', pending) == 0 then
      near[NEAR_ALL] = near[NEAR_LAST] -- The server has evicted it.
    else
      meetInvalidation = function(key)
        near[NEAR_MET] = max(near[NEAR_MET], call('ZSCORE', pending, key) or 0)
      end
    end
  end
  near[NEAR_MET], near[NEAR_SHORTENED] = near[NEAR_ALL], 0
  notes[2] = near
end

