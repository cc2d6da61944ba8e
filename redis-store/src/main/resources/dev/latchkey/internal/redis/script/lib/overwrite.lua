-- A put with no condition, token, watch or key class tries this first. If it replaces a
-- live entry that nobody has claimed, and no change is being recorded, only the entry and the
-- counter change. Setting up the libraries that follow, and asking them, would double the time.
if established and not (claimOfArgument or state[5] or reindex) and ARGV[1] == '0'
    and max(counter, floor, pivot) < now then
  local _, onUpdate, fixed, ceiling, evictable = struct.unpack('>ddddd', ARGV[2])
  local entry = readEntry(ARGV[3])
  local found, deadline = entry.version, entry.deadline
  if entry.kept == (evictable == 0) and found >= cleared and deadline > now then
    rewrite(entry, now, onUpdate, fixed, ceiling)
    -- A deadline that comes closer has to be scheduled.
    if entry.deadline >= deadline then
      call('HSET', STATE, 'version', digits(now))
      if entry.deadline == deadline then
        call('SET', entry.name, header(entry) .. ARGV[4], 'KEEPTTL')
      elseif entry.kept or entry.deadline == NEVER then
        call('SET', entry.name, header(entry) .. ARGV[4])
      else
        call('SET', entry.name, header(entry) .. ARGV[4], 'PXAT',
            digits(entry.deadline / 1000 + BACKSTOP_DELAY))
      end
      return {notes, DONE, now, entry.deadline, found, deadline, false, 0, 0}
    end
  end
end

