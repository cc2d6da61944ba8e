<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.latchkey</groupId>
    <artifactId>latchkey-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>latchkey-tck-runner</artifactId>
  <name>Latchkey TCK runner</name>
  <description>Runs the JCache TCK against Latchkey. Not published.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.source.skip>true</maven.source.skip>
    <tck.version>1.1.1</tck.version>
    <tck.reports>${project.build.directory}/tck-reports</tck.reports>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>latchkey-provider</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>latchkey-redis-store</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>latchkey-redis-store</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.platform</groupId>
      <artifactId>junit-platform-launcher</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-tests</artifactId>
      <version>${tck.version}</version>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-tests</artifactId>
      <version>${tck.version}</version>
      <classifier>tests</classifier>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>junit</groupId>
      <artifactId>junit</artifactId>
      <version>4.13.2</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.hamcrest</groupId>
      <artifactId>hamcrest-library</artifactId>
      <version>1.3</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.vintage</groupId>
      <artifactId>junit-vintage-engine</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <!-- Reports of an earlier build must not be counted. -->
      <plugin>
        <artifactId>maven-clean-plugin</artifactId>
        <executions>
          <execution>
            <id>drop-old-reports</id>
            <phase>initialize</phase>
            <goals>
              <goal>clean</goal>
            </goals>
            <configuration>
              <excludeDefaultDirectories>true</excludeDefaultDirectories>
              <filesets>
                <fileset>
                  <directory>${tck.reports}</directory>
                </fileset>
              </filesets>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <!-- Each run of the TCK is an execution with its own reports, and a row in TestCountTest. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <dependenciesToScan>
            <dependency>javax.cache:cache-tests</dependency>
          </dependenciesToScan>
          <!-- The default patterns miss FactoryBuilderTest1. -->
          <includes>
            <include>javax/cache/**/*Test*</include>
            <include>org/jsr107/tck/**/*Test*</include>
          </includes>
          <!-- Without a BeanProvider, these pass without running. -->
          <excludes>
            <exclude>org/jsr107/tck/annotation/**</exclude>
          </excludes>
          <redirectTestOutputToFile>true</redirectTestOutputToFile>
          <systemPropertyVariables>
            <!-- Otherwise the TCK's helper servers listen on an outside interface. -->
            <org.jsr107.tck.support.server.address>127.0.0.1</org.jsr107.tck.support.server.address>
            <javax.cache.CacheManager>dev.latchkey.internal.manager.StandardCacheManager</javax.cache.CacheManager>
            <javax.cache.Cache>dev.latchkey.internal.cache.LatchkeyCache</javax.cache.Cache>
            <javax.cache.Cache.Entry>dev.latchkey.internal.cache.LatchkeyEntry</javax.cache.Cache.Entry>
            <javax.management.builder.initial>dev.latchkey.tck.NamedMBeanServerBuilder</javax.management.builder.initial>
            <org.jsr107.tck.management.agentId>latchkey-tck</org.jsr107.tck.management.agentId>
            <tck.reports>${tck.reports}</tck.reports>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <id>default-test</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>heap</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportsDirectory>${tck.reports}/heap</reportsDirectory>
              <systemPropertyVariables>
                <latchkey.store>heap</latchkey.store>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>redis</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportsDirectory>${tck.reports}/redis</reportsDirectory>
              <excludes combine.children="append">
                <exclude>org/jsr107/tck/StoreByReferenceTest*</exclude>
              </excludes>
              <systemPropertyVariables>
                <!-- RedisRun starts a server and sets latchkey.store. -->
                <tck.redis>true</tck.redis>
                <!-- The TCK's keys and values are neither records nor JDK types. -->
                <latchkey.structural-keys>domain,org.jsr107.tck</latchkey.structural-keys>
                <latchkey.allowed-packages>domain,org.jsr107.tck</latchkey.allowed-packages>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <execution>
            <id>near</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportsDirectory>${tck.reports}/near</reportsDirectory>
              <excludes combine.children="append">
                <exclude>org/jsr107/tck/StoreByReferenceTest*</exclude>
              </excludes>
              <systemPropertyVariables>
                <tck.redis>true</tck.redis>
                <latchkey.defaults.near-cache>true</latchkey.defaults.near-cache>
                <latchkey.structural-keys>domain,org.jsr107.tck</latchkey.structural-keys>
                <latchkey.allowed-packages>domain,org.jsr107.tck</latchkey.allowed-packages>
              </systemPropertyVariables>
            </configuration>
          </execution>
          <!-- Reads the reports of the runs above, so it comes last. -->
          <execution>
            <id>count</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <dependenciesToScan combine.self="override"/>
              <includes>
                <include>**/TestCountTest</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>

      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
