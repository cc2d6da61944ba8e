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

  <artifactId>latchkey-provider</artifactId>
  <name>Latchkey provider</name>
  <description>The JCache provider and its heap store.</description>

  <properties>
    <hibernate.oldest.version>6.6.53.Final</hibernate.oldest.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.latchkey</groupId>
      <artifactId>latchkey-locking-extension</artifactId>
    </dependency>
    <dependency>
      <groupId>javax.cache</groupId>
      <artifactId>cache-api</artifactId>
    </dependency>
    <!-- Only to compile internal.hibernate, against the oldest version that it supports. -->
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>${hibernate.oldest.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-jcache</artifactId>
      <version>${hibernate.oldest.version}</version>
      <scope>provided</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
    <dependency>
      <groupId>jakarta.persistence</groupId>
      <artifactId>jakarta.persistence-api</artifactId>
      <version>3.1.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.mockito</groupId>
      <artifactId>mockito-core</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>net.jqwik</groupId>
      <artifactId>jqwik</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jetbrains.lincheck</groupId>
      <artifactId>lincheck</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.openjdk.jol</groupId>
      <artifactId>jol-core</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <testResources>
      <testResource>
        <directory>src/test/resources</directory>
      </testResource>
      <!-- The table of claims, from which the contract suite generates its cases. -->
      <testResource>
        <directory>src/main/java/dev/latchkey/store</directory>
        <includes>
          <include>package-info.java</include>
        </includes>
        <targetPath>dev/latchkey/contract/claims</targetPath>
      </testResource>
    </testResources>
    <plugins>
      <!-- The tests run on the class path, and use JDK modules that the provider does not read. -->
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <executions>
          <execution>
            <id>default-testCompile</id>
            <configuration>
              <useModulePath>false</useModulePath>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <!-- These tests show that the provider runs without Hibernate. -->
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <classpathDependencyExcludes>
            <exclude>org.hibernate.orm:hibernate-core</exclude>
            <exclude>org.hibernate.orm:hibernate-jcache</exclude>
            <exclude>jakarta.persistence:jakarta.persistence-api</exclude>
          </classpathDependencyExcludes>
        </configuration>
      </plugin>
      <!-- The store contract suite, for the tests of other stores. -->
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>test-jar</goal>
            </goals>
            <configuration>
              <!-- Under maven.test.skip the jar is empty, but its dependents still resolve it. -->
              <skip>false</skip>
              <includes>
                <include>dev/latchkey/contract/**</include>
                <include>dev/latchkey/support/Warnings.class</include>
                <include>mockito-extensions/**</include>
              </includes>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- With -Dvirtual-threads.jvm=PATH, the test of virtual threads runs on that "java". -->
    <profile>
      <id>virtual-threads</id>
      <activation>
        <property>
          <name>virtual-threads.jvm</name>
        </property>
      </activation>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-surefire-plugin</artifactId>
            <executions>
              <execution>
                <id>virtual-threads</id>
                <goals>
                  <goal>test</goal>
                </goals>
                <configuration>
                  <jvm>${virtual-threads.jvm}</jvm>
                  <test>VirtualThreadsTest</test>
                  <reportNameSuffix>virtual-threads</reportNameSuffix>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
