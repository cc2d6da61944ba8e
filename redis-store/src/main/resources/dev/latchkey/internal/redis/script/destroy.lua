-- Deletes what clear leaves. The counter stays if the clock alone would not carry on above it, and
-- so do the claims of calls that are still running, and the sessions of other managers' near caches.
-- So do the tags of entries that another manager has written since the clear.
stopRecording()
if tagged and call('EXISTS', prefix .. 'buckets', prefix .. 'tags') == 2 then
  return {notes}
end
call('UNLINK', prefix .. 'stamps', prefix .. 'contested', prefix .. 'tags', prefix .. 'removals')
call('HDEL', STATE, 'tagged')
if counter < now and not isKeptNear()
    and call('EXISTS', prefix .. 'locks', prefix .. 'holds') == 0 then
  call('UNLINK', STATE, prefix .. 'invalidations')
end
return {notes}
