-- Only a hint: waiters also poll, so a user without the right to publish merely waits longer.
local function wake(topic)
  redis.pcall('PUBLISH', string.match(prefix, '^[^{]*') .. 'wake', topic)
end

-- Notices.java says who hears these, and what makes up for a lost one.
local function notify(kind, time)
  wake(digits(max(0, time - now)) .. kind .. prefix)
end

-- The state has the time by which every manager means to sweep the partition. Only a sweep puts it
-- off, and whoever needs one sooner tells them all.
local sweepDue = tonumber(state[11]) or NEVER

local function sweepBy(time)
  if time < sweepDue - SWEEP_SLACK then
    sweepDue = time
    call('HSET', STATE, 'due', digits(time))
    notify(NOTICE_DUE, time)
  end
end

