-- Starts recording changes, unless that has begun. Returns the position for "from now on".
local retention = digits(struct.unpack('>d', ARGV[2]))
if last then
  call('HSET', STATE, 'retention', retention, 'read', digits(now))
else
  startRecording(retention)
end
return {notes, last}
