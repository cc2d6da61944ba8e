-- The line for a key's lock (claim.waiters) has the first waiter of each JVM, by when it arrived.
-- Each has an id, which is published when its turn has come, and ends unless it asks again in time.
-- LockLines.java has the other half.

-- Takes out the waiters that have fallen silent, and the one with that id.
local function dropWaiters(entry, id)
  local line, kept = entry.claim.waiters, {}
  for _, waiter in ipairs(line) do
    if waiter.ends > now and waiter.id ~= id then
      kept[#kept + 1] = waiter
    end
  end
  if #kept < #line then
    entry.claim.waiters, entry.changed = kept[1] and kept, true
    entry.advanced = entry.advanced or kept[1] ~= line[1]
  end
end

-- Puts a waiter in line, or notes that it is still there.
local function enlist(entry, id, arrived)
  local line = entry.claim.waiters or {}
  local place = #line + 1
  entry.claim.waiters, entry.changed = line, true
  for i = #line, 1, -1 do
    if line[i].id == id then
      line[i].ends = now + WAITER_LEASE
      return
    elseif line[i].arrived > arrived then
      place = i
    end
  end
  table.insert(line, place, {id = id, arrived = min(arrived, now), ends = now + WAITER_LEASE})
  entry.advanced = entry.advanced or place == 1
end
