-- The stream of changes. Each event names the version of the one before it, and the state names the
-- last, so that a reader notices whatever was trimmed, flushed or lost in a failover.
local listening = ARGV[1] ~= '0'
local last = tonumber(state[5])
local recorded = 0 -- bytes, by this call

local function startRecording(retention)
  last = nextVersion()
  call('UNLINK', prefix .. 'changes')
  call('HSET', STATE, 'last', digits(last), 'retention', retention, 'bytes', '0', 'mark', '0',
      'read', digits(now))
end

local function stopRecording()
  last = nil
  notify(NOTICE_CHANGED, now)
  call('UNLINK', prefix .. 'changes')
  call('HDEL', STATE, 'last', 'retention', 'bytes', 'mark', 'reader', 'read')
end

-- The state says when a reader was last known to be there, which record.lua renews.
local function stopRecordingIfUnread()
  if last and not listening and (call('HGET', STATE, 'read') or now) + UNREAD_LIFETIME < now then
    stopRecording()
  end
end

-- Ask before taking the change's version.
local function isRecording()
  if listening and not last then
    startRecording(ARGV[1])
  end
  return last ~= nil
end

local function record(kind, version, key, value, old)
  local event = struct.pack('>BI8I8i4i4i4', kind, last, version, #key, value and #value or -1,
      old and #old or -1) .. key .. (value or '') .. (old or '')
  local log = call('HMGET', STATE, 'retention', 'bytes', 'mark', 'reader')
  local id, bytes = digits(version), log[2] + #event
  if redis.pcall('XADD', prefix .. 'changes', 'MAXLEN', log[1], id, 'e', event).err then
    -- Something foreign is in the way. Readers that are behind will see a gap.
    call('UNLINK', prefix .. 'changes')
    call('XADD', prefix .. 'changes', id, 'e', event)
  end
  -- Each time that 32 MiB have been added, what was there before them goes.
  if bytes > 2 ^ 25 then
    call('XTRIM', prefix .. 'changes', 'MINID', log[3])
    call('HSET', STATE, 'mark', id)
    bytes = 0
  end
  call('HSET', STATE, 'last', id, 'bytes', digits(bytes))
  -- The first change of each second is announced unasked, in case a reader's request was lost.
  local announced = log[4] or math.floor(version / 1000000) ~= math.floor(last / 1000000)
  last, recorded = version, recorded + #event
  if announced then
    call('HDEL', STATE, 'reader')
    notify(NOTICE_CHANGED, now)
  end
  if listening then
    notes[#notes + 1] = event
  end
end

