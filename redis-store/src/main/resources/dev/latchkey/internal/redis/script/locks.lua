-- Returns the next cursor (the first is in ARGV[3]), and a batch of the locks that hold now.
local page, locks = call('ZSCAN', prefix .. 'locks', ARGV[3], 'COUNT', BATCH), {}
for i = 1, #page[2], 2 do
  local key = page[2][i]
  local packed = #key <= LARGEST_KEY and call('HGET', STATE, 'c:' .. key)
  local claim = packed and cmsgpack.unpack(packed) or {}
  if claim.token and claim.token >= cleared and lockDue(claim) > now then
    locks[#locks + 1] = {key, claim.token, claim.lockOwner or 'unknown', timeOf(claim.token),
        claim.lockEnds == NEVER and NEVER or max(1, claim.lockEnds - now)}
  end
end
return {notes, page[1], locks}
