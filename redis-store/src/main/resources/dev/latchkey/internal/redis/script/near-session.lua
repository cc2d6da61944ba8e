-- A session acknowledges what it has applied, and renews its lease if one is given. A renewal that
-- finds the session gone starts another, under the spare id. If it fetches, returns the id of the
-- session, or 0 if there is none; whether it has to drop everything; and else the keys to drop.
local id, spareId, epoch, applied, lease, fetches = struct.unpack('>dddddd', ARGV[2])
if lease > 0 then
  checkHistory(epoch, lease)
elseif not near then
  return {notes, 0, 0, {}}
end
local own = near[NEAR_EPOCH] == epoch and sessions[digits(id)]
if not own and lease == 0 then
  return {notes, 0, 0, {}}
elseif not own then
  id, applied = spareId, near[NEAR_LAST]
  -- If a retry has overtaken this request, the session is there and may have copies.
  own = sessions[digits(id)] or {acked = applied}
  sessions[digits(id)] = own
else
  own.acked = max(own.acked, min(applied, near[NEAR_LAST]))
end
if lease > 0 then
  own.lease, own.ends = lease, after(lease)
end
settle()
if fetches == 0 then
  return {notes}
end

local keys, bytes = {}, 0
if applied < near[NEAR_LAST] and applied >= near[NEAR_ALL] then
  keys = call('ZRANGE', prefix .. 'invalidations', '(' .. digits(applied), '+inf', 'BYSCORE')
  for _, key in ipairs(keys) do
    bytes = bytes + #key
  end
end
local all = applied < near[NEAR_ALL] or bytes > BATCH_BYTES
return {notes, id, all and 1 or 0, all and {} or keys}
