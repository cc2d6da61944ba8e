-- Versions, and the state that issues them.

-- Returns the least version of a change at that time, which is usually the time itself. Versions
-- cannot follow a clock that is set back, and must go on telling earlier from later. So they
-- advance at half speed until the clock catches up with them, at the pivot.
local function versionAt(moment)
  return max(moment, math.floor((moment + pivot) / 2))
end

local function timeOf(version)
  return min(version, 2 * version - pivot)
end

-- Any key may have changed at the floor, or before it, without leaving a trace.
local function raiseFloor(version)
  if version > floor then
    floor = version
    call('HSET', STATE, 'floor', digits(floor))
  end
end

-- Starts the state, which does not say what was removed before now. A partition gets none until it
-- is opened or written, so that a destroyed cache stays gone.
local function establish()
  if not established then
    established = true
    call('HSET', STATE, 'format', FORMAT)
    raiseFloor(max(counter, now))
    notify(NOTICE_CHANGED, now) -- Whoever had asked for a notice was forgotten with the last state.
    notify(NOTICE_INVALIDATED, now) -- And so were the sessions of near caches.
  end
end

-- The clock keeps versions rising when the counter is lost to a flush, restart or failover.
local function nextVersion()
  establish()
  counter = max(counter + 1, versionAt(now))
  local text = digits(counter)
  call('HSET', STATE, 'version', text)
  return counter, text
end

-- A burst of versions can be a little ahead of the clock. Further than that, it was set back.
if max(counter, floor) > versionAt(now) + 1000 then
  raiseFloor(counter)
  pivot = 2 * floor - now
  call('HSET', STATE, 'pivot', digits(pivot))
end

