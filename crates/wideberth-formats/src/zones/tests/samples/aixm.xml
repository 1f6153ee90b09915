<!-- Made-up airspaces for tests -->
<message xmlns="http://www.aixm.aero/schema/5.1" xmlns:gml="gml" xmlns:xlink="xlink">
<Airspace><gml:identifier>a1</gml:identifier><timeSlice><AirspaceTimeSlice>
  <type>P</type><designator>ROUND</designator>
  <activation><AirspaceActivation><timeInterval><Timesheet>
    <timeReference>UTC</timeReference><day>MON</day><startTime>08:00</startTime><endTime>16:00</endTime>
    <daylightSavingAdjust>YES</daylightSavingAdjust>
  </Timesheet></timeInterval><status>ACTIVE</status></AirspaceActivation></activation>
  <geometryComponent><AirspaceGeometryComponent><theAirspaceVolume><AirspaceVolume>
    <upperLimit uom="FT">2000</upperLimit><upperLimitReference>MSL</upperLimitReference>
    <lowerLimit>GND</lowerLimit>
    <horizontalProjection><Surface srsName="urn:ogc:def:crs:EPSG::4326">
    <gml:patches><gml:PolygonPatch><gml:exterior><gml:Ring>
      <gml:curveMember><gml:Curve><gml:segments>
        <gml:CircleByCenterPoint><gml:pos>51 -1</gml:pos><gml:radius uom="[nmi_i]">2</gml:radius></gml:CircleByCenterPoint>
      </gml:segments></gml:Curve></gml:curveMember>
    </gml:Ring></gml:exterior></gml:PolygonPatch></gml:patches></Surface></horizontalProjection>
  </AirspaceVolume></theAirspaceVolume></AirspaceGeometryComponent></geometryComponent>
</AirspaceTimeSlice></timeSlice></Airspace>
<Airspace><gml:identifier>a2</gml:identifier><timeSlice><AirspaceTimeSlice>
  <type>D</type><designator>SECTOR</designator>
  <geometryComponent><AirspaceGeometryComponent><theAirspaceVolume><AirspaceVolume>
    <horizontalProjection><Surface srsName="urn:ogc:def:crs:EPSG::4326">
    <gml:patches><gml:PolygonPatch><gml:exterior><gml:Ring>
      <gml:curveMember><gml:Curve><gml:segments>
        <gml:GeodesicString><gml:posList>52 0</gml:posList></gml:GeodesicString>
        <gml:ArcByCenterPoint><gml:pos>52 0</gml:pos><gml:radius uom="km">3</gml:radius>
          <gml:startAngle>0</gml:startAngle><gml:endAngle>90</gml:endAngle></gml:ArcByCenterPoint>
      </gml:segments></gml:Curve></gml:curveMember>
    </gml:Ring></gml:exterior></gml:PolygonPatch></gml:patches></Surface></horizontalProjection>
  </AirspaceVolume></theAirspaceVolume></AirspaceGeometryComponent></geometryComponent>
</AirspaceTimeSlice></timeSlice></Airspace>
<Airspace><gml:identifier>a3</gml:identifier><timeSlice><AirspaceTimeSlice>
  <type>R</type><designator>COAST</designator>
  <geometryComponent><AirspaceGeometryComponent><theAirspaceVolume><AirspaceVolume>
    <horizontalProjection><Surface srsName="urn:ogc:def:crs:EPSG::4326">
    <gml:patches><gml:PolygonPatch><gml:exterior><gml:Ring>
      <gml:curveMember><gml:Curve><gml:segments>
        <gml:GeodesicString><gml:posList>53.15 1 53.15 0 53.35 0 53.35 1</gml:posList></gml:GeodesicString>
      </gml:segments></gml:Curve></gml:curveMember>
      <gml:curveMember xlink:href="urn:uuid:b1"/>
    </gml:Ring></gml:exterior></gml:PolygonPatch></gml:patches></Surface></horizontalProjection>
  </AirspaceVolume></theAirspaceVolume></AirspaceGeometryComponent></geometryComponent>
</AirspaceTimeSlice></timeSlice></Airspace>
<Airspace><gml:identifier>a4</gml:identifier><timeSlice><AirspaceTimeSlice>
  <type>TMA</type><designator>ABOVE</designator>
  <geometryComponent><AirspaceGeometryComponent><theAirspaceVolume><AirspaceVolume>
    <upperLimit uom="FL">95</upperLimit>
    <lowerLimit uom="M">300</lowerLimit><lowerLimitReference>SFC</lowerLimitReference>
    <contributorAirspace><AirspaceVolumeDependency><dependency>HORZ_PROJECTION</dependency>
      <theAirspace xlink:href="urn:uuid:a1"/></AirspaceVolumeDependency></contributorAirspace>
  </AirspaceVolume></theAirspaceVolume></AirspaceGeometryComponent></geometryComponent>
</AirspaceTimeSlice></timeSlice></Airspace>
<GeoBorder><gml:identifier>b1</gml:identifier><border><Curve><gml:segments>
  <gml:GeodesicString><gml:posList>53 1 53.1 1 53.2 1.01 53.3 1.02 53.4 1</gml:posList></gml:GeodesicString>
</gml:segments></Curve></border></GeoBorder>
</message>
