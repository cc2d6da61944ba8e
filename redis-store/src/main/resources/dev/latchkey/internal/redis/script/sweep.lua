-- Ends a batch of the holds, locks and entries whose time is up. Returns 1 if there may be more.
local limit = struct.unpack('>d', ARGV[2])
local more = false

-- A key that is claimed no more, or is gone, must leave the set even if its state was lost.
for _, set in ipairs({'holds', 'locks'}) do
  local due = call('ZRANGE', prefix .. set, '-inf', digits(now), 'BYSCORE', 'LIMIT', 0, BATCH)
  more = more or #due == BATCH
  for _, key in ipairs(due) do
    if recorded > BATCH_BYTES then
      return {notes, 1}
    end
    local entry = open(key)
    call('ZREM', prefix .. set, key)
    entry.changed = true
    forgetIfVanished(entry)
    close(entry)
  end
end

more = expireDue() or more
more = forgetSomeVanished() or more
more = pruneStamps() or more
more = limit < NEVER and enforce(limit) or more
stopRecordingIfUnread()
return {notes, more and 1 or 0}
