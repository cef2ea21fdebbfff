<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://maven.apache.org/ASSEMBLY/2.2.0 https://maven.apache.org/xsd/assembly-2.2.0.xsd">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>${project.basedir}/../diffeo</source>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>${project.basedir}/../config/jvm.sh</source>
      <outputDirectory>config</outputDirectory>
    </file>
    <file>
      <source>${project.basedir}/../config/jit.flags</source>
      <outputDirectory>config</outputDirectory>
    </file>
    <file>
      <source>${project.basedir}/src/archive/launcher.sh</source>
      <outputDirectory>config</outputDirectory>
    </file>
  </files>

  <fileSets>
    <fileSet>
      <directory>${project.basedir}/..</directory>
      <outputDirectory/>
      <includes>
        <include>README.md</include>
        <include>LICENSE</include>
        <include>THIRD-PARTY-NOTICES.md</include>
        <include>licenses/**</include>
        <include>docs/**</include>
      </includes>
    </fileSet>
  </fileSets>

  <dependencySets>
    <dependencySet>
      <outputDirectory>lib</outputDirectory>
    </dependencySet>
  </dependencySets>
</assembly>
