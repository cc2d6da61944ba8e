package dev.latchkey.integration.locks;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.AppenderBase;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.slf4j.LoggerFactory;

/**
 * Collects Latchkey's warnings. Spring Boot resets logging as it starts, so attach it after that.
 */
final class LoggedWarnings extends AppenderBase<ILoggingEvent> implements AutoCloseable {
  /**
   * Not their parent, since the JDK's logging keeps the level that another test has given a logger.
   */
  private final List<Logger> loggers =
      Stream.of("dev.latchkey.spring", "dev.latchkey.internal.methodlock")
          .map(name -> (Logger) LoggerFactory.getLogger(name))
          .toList();

  private final List<String> messages = new CopyOnWriteArrayList<>();

  LoggedWarnings attach() {
    start();
    for (Logger logger : loggers) {
      logger.setLevel(Level.WARN);
      logger.setAdditive(false);
      logger.addAppender(this);
    }
    return this;
  }

  List<String> messages() {
    return messages;
  }

  @Override
  protected void append(ILoggingEvent event) {
    messages.add(event.getFormattedMessage());
  }

  @Override
  public void close() {
    for (Logger logger : loggers) {
      logger.detachAppender(this);
      logger.setAdditive(true);
      logger.setLevel(null);
    }
  }
}
