latchkey:
  defaults:
    expire-after-write: 10m
  cache:
    products:
      maximum-size: 50000
      near-cache: true
    rates:
      refresh-after-write: 1s
    stock:
      evictable: false

spring.main.banner-mode: "off"
logging.level.root: warn
logging.pattern.console: "%level: %message%n%nopex"
