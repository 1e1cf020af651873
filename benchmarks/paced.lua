-- Makes wrk, with one thread, offer a steady rate however slow the answers are, and prints the statuses per second.
-- Arguments: the requests per second.
local ffi = require("ffi")
ffi.cdef("int gettimeofday(long *time, void *zone);")

local time = ffi.new("long[2]")
local gap, slot, worker
statuses = {}

function setup(thread)
  worker = thread
end

function init(args)
  gap, slot = 1000 / tonumber(args[1]), 0
end

function delay()
  ffi.C.gettimeofday(time, nil)
  local now = tonumber(time[0]) * 1000 + tonumber(time[1]) / 1000
  slot = math.max(slot + gap, now)
  return slot - now
end

function response(status)
  statuses[status] = (statuses[status] or 0) + 1
end

function done(summary)
  local seconds, counts = summary.duration / 1e6, worker:get("statuses")
  local function rate(status) return (counts[status] or 0) / seconds end
  print(string.format("%.0f | %.1f | %.0f | %.0f", summary.requests / seconds, rate(200), rate(503), rate(504)))
end
