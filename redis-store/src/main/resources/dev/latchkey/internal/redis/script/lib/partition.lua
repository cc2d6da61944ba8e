-- Every script is the files of this folder followed by its own, and works on one partition.
-- LuaScript.java defines the constants that both sides know, such as the statuses. The functions of
-- the files after header.lua can only be called, and not be passed around: see LuaLinker.java.
--
-- KEYS[1]  the prefix of the partition's keys. No key has this very name, so a cluster answers
--          TRYAGAIN for as long as the slot is moving, and a script never sees half a partition.
-- KEYS[2]  the partition's state
-- ARGV[1]  the feed's retention if the caller has listeners, or 0
-- ARGV[2]  the script's numbers, as big-endian doubles, and for some the classes in the key
-- ARGV[3]  the entry's key if the script is about one, or else a cursor or a class
-- ARGV[4]  the value to store, if there is one
--
-- Times are microseconds on the server's clock. A failed script is not rolled back, so each one
-- decides first and writes afterwards.
local call, min, max = redis.call, math.min, math.max
local prefix, STATE = KEYS[1], KEYS[2]

local state = call('HMGET', STATE, 'format', 'version', 'cleared', 'emptied', 'last', 'floor',
    'stamped', 'pivot', 'reindex', 'c:' .. ARGV[3], 'due', 'near', 'tagged')
local established = state[1] == FORMAT
if state[1] and not established and state[1] ~= FIRST_FORMAT and state[1] ~= CONVERTING then
  return redis.error_reply('FORMAT The cache is stored in a format other than ' .. FORMAT)
end
local counter, cleared, emptied = (state[2] or 0) + 0, (state[3] or 0) + 0, (state[4] or 0) + 0
local floor, stamped, pivot = (state[6] or 0) + 0, tonumber(state[7]), (state[8] or 0) + 0
local reindex, claimOfArgument = state[9], state[10]
local tagged = state[13] -- Whether entries may have tags.

local time = call('TIME')
local now = time[1] * 1000000 + time[2]

-- Every reply starts with this: the time, and then what happened along the way, for the caller's
-- listeners and counters.
local notes = {now}

-- Lua's own conversion keeps only 14 digits.
local function digits(number)
  return string.format('%.0f', number)
end

local function after(lifetime)
  return min(now + lifetime, NEVER)
end

