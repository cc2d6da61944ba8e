<configuration>
  <appender name="console" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%level %logger: %message%n</pattern>
    </encoder>
  </appender>
  <root level="ERROR">
    <appender-ref ref="console"/>
  </root>
  <!-- Tests make applications fail to start on purpose, and check the exception. -->
  <logger name="org.springframework.boot.SpringApplication" level="OFF"/>
</configuration>
