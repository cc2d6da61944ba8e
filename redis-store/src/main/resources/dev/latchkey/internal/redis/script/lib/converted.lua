-- Every script but attach.lua needs the index in the present format.
if state[1] and not established then
  return redis.error_reply('CONVERT The cache has to be converted first')
end

