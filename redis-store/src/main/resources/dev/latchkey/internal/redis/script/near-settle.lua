-- For a writer that waits: ends the sessions that have lapsed, and repeats a notice that may have
-- been lost. With a lease, it first makes sure that no session was lost.
local knownEpoch, lease, reconnected = struct.unpack('>ddd', ARGV[2])
if lease > 0 then
  checkHistory(knownEpoch, lease, reconnected == 1)
end
if near then
  settle()
  if near[NEAR_SETTLED] < near[NEAR_LAST] then
    notify(NOTICE_INVALIDATED, now)
  end
end
return {notes}
