coppice:
  propagation:
    send-to: 127.0.0.1
    # A service that the public can reach would leave this off.
    accept: true
  limits.chain:
    permits: 2
    max-wait: 1s
  web.paths:
    - pattern: /chain/checkout
      priority: critical

# The URL of the next service, unless this is the last.
sample.next: ""
