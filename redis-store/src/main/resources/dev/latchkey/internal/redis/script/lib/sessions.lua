-- The sessions of near caches. They are a field of the state, so that neither is lost alone: a map
-- from each id to its lease, when that ends, and the last invalidation that it has acknowledged.
-- The session 'lost' stands for all those of which the server may have lost track.
local sessions = {}
if near then
  for id, session in pairs(cmsgpack.unpack(call('HGET', STATE, 'sessions'))) do
    session.ends = min(session.ends, after(session.lease)) -- The clock may have been set back.
    sessions[id] = session.ends > now and session or nil
  end
end

-- Saves the sessions, and tells writers if more invalidations need no more waiting for.
local function settle()
  local settled, ends, lease = near[NEAR_LAST], 0, 0
  for _, session in pairs(sessions) do
    settled, ends = min(settled, session.acked), max(ends, session.ends)
    lease = max(lease, session.lease)
  end
  if next(sessions) then
    near[NEAR_ENDS], near[NEAR_LEASE] = ends, lease
  else
    near[NEAR_ENDS] = min(near[NEAR_ENDS], now)
  end
  if settled > near[NEAR_SETTLED] then
    near[NEAR_SETTLED] = settled
    call('ZREMRANGEBYSCORE', prefix .. 'invalidations', '-inf', digits(settled))
    wake(digits(near[NEAR_EPOCH]) .. ':' .. digits(settled) .. NOTICE_SETTLED .. prefix)
  end
  call('HSET', STATE, 'sessions', cmsgpack.pack(sessions))
  saveNear()
end

-- Returns nothing if the server refuses.
local function serverInfo(sections)
  local text = redis.pcall('INFO', unpack(sections))
  return type(text) == 'string' and text or nil
end

-- A partition without a trace of sessions is new, unless the server can have lost them in a lease.
local function mayHaveLostSessions(lease)
  local text = serverInfo({'server', 'stats', 'commandstats'}) or ''
  local uptime = tonumber(string.match(text, 'uptime_in_seconds:(%d+)'))
  return not uptime or (uptime - 1) * 1000000 < lease or not string.find(text, 'evicted_keys:0\r')
      or string.find(text, 'cmdstat_flush') or string.find(text, 'cmdstat_swapdb')
end

-- Begins a new epoch if sessions, marks or invalidations can have been lost: in a restart or a
-- failover, after which the server's replication id is another, or with the whole state. The caller
-- says which epoch it knew, if any, and whether its connection is new.
local function checkHistory(knownEpoch, lease, reconnected)
  local server = string.match(serverInfo({'replication'}) or '', 'master_replid:(%x+)')
  local lost
  if not near then
    establish()
    lost = knownEpoch ~= 0 or mayHaveLostSessions(lease)
    near = {struct.unpack(NEAR_LAYOUT, string.rep('\0', 8 * (NEAR_MET - 1)))}
    near[NEAR_ENDS], near[NEAR_LEASE], near[NEAR_MET], near[NEAR_SHORTENED] = now, lease, 0, 0
    notes[2] = near
    notify(NOTICE_DUE, now) -- By its sweep, every manager learns that there are near caches.
  elseif server and server ~= call('HGET', STATE, 'nearServer') or not server and reconnected then
    lost = true
  elseif knownEpoch ~= 0 and knownEpoch ~= near[NEAR_EPOCH] and near[NEAR_EPOCH] + lease > now
      and (tonumber(call('HGET', STATE, 'nearWaited')) or 0) < lease then
    lost = true -- Whoever began this epoch took the partition for new, or knew of shorter leases.
  else
    return
  end
  near[NEAR_EPOCH] = max(now, near[NEAR_EPOCH] + 1)
  lease = lost and max(lease, near[NEAR_LEASE]) or 0
  call('HSET', STATE, 'nearServer', server or '', 'nearWaited', digits(lease))
  if lost then
    sessions = {lost = {lease = lease, ends = after(lease), acked = near[NEAR_LAST]}}
    near[NEAR_ENDS] = after(lease)
    invalidateNear()
  end
end

