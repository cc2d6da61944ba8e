-- Deletes what clear leaves. The counter stays if the clock alone would not carry on above it, and
-- so do the claims of calls that are still running.
stopRecording()
call('UNLINK', prefix .. 'stamps', prefix .. 'contested')
if counter < now and call('EXISTS', prefix .. 'locks', prefix .. 'holds') == 0 then
  call('UNLINK', STATE)
end
return {notes}
