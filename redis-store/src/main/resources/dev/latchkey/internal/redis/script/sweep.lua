-- Ends a batch of the holds, locks and entries whose time is up. Returns how long it is until
-- the next sweep is due, which is 0 if there may be more now.
local limit = struct.unpack('>d', ARGV[2])
local more = false

-- A key that is claimed no more, or is gone, must leave the set even if its state was lost.
for _, set in ipairs({'holds', 'locks'}) do
  local due = call('ZRANGE', prefix .. set, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, BATCH)
  more = more or #due == BATCH
  for _, key in ipairs(due) do
    if recorded > BATCH_BYTES then
      return {notes, 0}
    end
    local entry = open(key)
    call('ZREM', prefix .. set, key)
    entry.changed = true
    forgetIfVanished(entry)
    close(entry)
  end
end

more = expireDue(BATCH) or more
more = forgetSomeVanished() or more
more = tagged and forgetSomeStrayTags() or more
more = pruneStamps() or more
more = limit < NEVER and enforce(limit) or more
stopRecordingIfUnread()
forgetNearIfUnused()

local due = NEVER
for _, set in ipairs({prefix .. 'holds', prefix .. 'locks', directories['d:']}) do
  due = min(due, call('ZRANGE', set, '0', '0', 'WITHSCORES')[2] or NEVER)
end
if due == NEVER then
  call('HDEL', STATE, 'due')
elseif established and due ~= sweepDue then
  call('HSET', STATE, 'due', digits(due))
end
if near then
  due = min(due, now + NEAR_MEMORY / 4) -- Or an idle writer would forget that there are near caches.
end
return {notes, more and 0 or due == NEVER and NEVER or max(0, due - now)}
