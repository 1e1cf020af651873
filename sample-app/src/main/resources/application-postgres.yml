# Give the password in SPRING_DATASOURCE_PASSWORD.
spring.datasource:
  url: jdbc:postgresql://localhost/coppice
  username: coppice
