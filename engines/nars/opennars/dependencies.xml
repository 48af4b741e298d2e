<!-- Tells Maven which OpenNARS to fetch. jars.py gives the version. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>noughts</groupId>
  <artifactId>dependencies</artifactId>
  <version>0</version>
  <packaging>pom</packaging>
  <dependencies>
    <dependency>
      <groupId>org.opennars</groupId>
      <artifactId>opennars</artifactId>
      <version>${opennars.version}</version>
    </dependency>
  </dependencies>
</project>
