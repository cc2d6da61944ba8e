-- A script that reads also tidies up as it goes, so a server that takes no writes refuses it. With
-- this library it has the flag no-writes, and answers as it would have, but each write is left out
-- as if there had been nothing to change. The next script that may write finds the same to do.
local writing = {HDEL = true, HINCRBY = true, HSET = true, PERSIST = true, PEXPIRE = true,
    PEXPIREAT = true, SETRANGE = true, UNLINK = true, XADD = true, XTRIM = true, ZADD = true,
    ZDIFFSTORE = true, ZRANGESTORE = true, ZREM = true, ZUNIONSTORE = true}

call = function(command, ...)
  return writing[command] and 0 or redis.call(command, ...)
end

-- What has not happened is not reported either.
setmetatable(notes, {__newindex = function() end})

