-- Claims the reload of an entry's version for 'span' if 'try' is 0, or else moves the end of that
-- try. Returns the try that it granted or 0, and how long it is until the next may be.
--
-- A version is the time of its write, so an entry needs nothing more to say how old it is.
local version, age, try, span = struct.unpack('>dddd', ARGV[2])
local entry = open(ARGV[3])
local name = prefix .. 'r:' .. digits(version)
local stored = redis.pcall('GET', name)
local tries, notBefore = 0, timeOf(version) + age
if type(stored) == 'string' and #stored == 16 then
  tries, notBefore = struct.unpack('>dd', stored)
end

local granted = 0
if entry.version ~= version or not isVisible(entry) then
  call('UNLINK', name)
  notBefore = NEVER
elseif try == 0 and entry.claim.token then
  notBefore = max(notBefore, lockDue(entry.claim))
elseif try == 0 and notBefore <= now or try ~= 0 and try >= tries then
  granted, notBefore = try == 0 and tries + 1 or try, after(span)
  call('SET', name, struct.pack('>dd', granted, notBefore), 'PXAT',
      digits(notBefore / 1000 + BACKSTOP_DELAY))
end
close(entry)
return {notes, granted, max(0, notBefore - now)}
