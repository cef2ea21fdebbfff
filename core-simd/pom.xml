<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.diffeo4j</groupId>
    <artifactId>diffeo4j-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>
  <artifactId>diffeo4j-core-simd</artifactId>
  <description>Off-heap matrices, fused kernel sums and their gradients, on the Vector API.</description>

  <build>
    <plugins>
      <plugin>
        <!-- The float64 loops are the float32 source with its types renamed. -->
        <artifactId>maven-antrun-plugin</artifactId>
        <version>3.2.0</version>
        <executions>
          <execution>
            <phase>generate-sources</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <copy todir="${project.build.directory}/generated-sources/float64/org/diffeo4j/simd" encoding="UTF-8">
                  <fileset dir="src/main/java/org/diffeo4j/simd" includes="Float*.java"/>
                  <globmapper from="Float*" to="Double*"/>
                  <filterchain>
                    <tokenfilter>
                      <replacestring from="(float) " to=""/>
                      <replacestring from="float" to="double"/>
                      <replacestring from="Float" to="Double"/>
                      <replacestring from="FLOAT" to="DOUBLE"/>
                      <replacestring from="IntVector" to="LongVector"/>
                      <replacestring from="AsInts" to="AsLongs"/>
                    </tokenfilter>
                  </filterchain>
                </copy>
                <!-- The copy of a renamed or removed source would break the next build. -->
                <delete>
                  <fileset dir="${project.build.directory}/generated-sources/float64/org/diffeo4j/simd">
                    <present present="srconly" targetdir="src/main/java/org/diffeo4j/simd">
                      <globmapper from="Double*" to="Float*"/>
                    </present>
                  </fileset>
                </delete>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.9.1</version>
        <executions>
          <execution>
            <goals>
              <goal>add-source</goal>
            </goals>
            <configuration>
              <sources>
                <source>${project.build.directory}/generated-sources/float64</source>
              </sources>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
