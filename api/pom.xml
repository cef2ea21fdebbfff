<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.diffeo4j</groupId>
    <artifactId>diffeo4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>diffeo4j-api</artifactId>
  <description>The learners, their models and the model file.</description>

  <dependencies>
    <dependency>
      <groupId>org.diffeo4j</groupId>
      <artifactId>diffeo4j-core-simd</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.diffeo4j</groupId>
      <artifactId>diffeo4j-native-blas</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
    </dependency>
    <dependency>
      <groupId>tools.jackson.core</groupId>
      <artifactId>jackson-databind</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
