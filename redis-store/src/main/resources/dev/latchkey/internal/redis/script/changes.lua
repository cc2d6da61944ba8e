-- Returns the last version recorded (or 0), and a batch of the events after 'from'. A reader that
-- has them all gets a notice of the next.
local from = struct.unpack('>d', ARGV[2])
local events, bytes, cursor = {}, 0, digits(from)

-- Events may be large, so the steps start small.
local step, caughtUp = 1, from == last
while last and not caughtUp and #events < BATCH and bytes < BATCH_BYTES do
  local found = call('XRANGE', prefix .. 'changes', '(' .. cursor, '+', 'COUNT', step)
  caughtUp, step = #found < step, step * 2
  for _, item in ipairs(found) do
    if bytes >= BATCH_BYTES then
      caughtUp = false
      break
    end
    local event = item[2][2]
    events[#events + 1] = #event <= LARGEST_EVENT and event or ''
    bytes, cursor = bytes + #event, item[1]
  end
end

if last and (caughtUp or cursor == digits(last) .. '-0') then
  call('HSET', STATE, 'reader', '1')
end
return {notes, last or 0, events}
