latchkey:
  defaults:
    expire-after-write: 10m
  cache:
    products:
      maximum-size: 50000
    stock:
      evictable: false

spring.main.banner-mode: "off"
logging.level.root: warn
