<?xml version="1.0" encoding="UTF-8" ?>
<OpenSimDocument Version="40000">
  <!-- Marey's 15 joints on the full-body model of Rajagopal et al. (2016). All lie on the model's joint
       centres or midway between two, except head_top, which is an estimate. -->
  <MarkerSet name="marey">
    <objects>
      <Marker name="pelvis">
        <socket_parent_frame>/bodyset/pelvis</socket_parent_frame>
        <location>-0.056276 -0.07849 0</location>
      </Marker>
      <Marker name="neck">
        <socket_parent_frame>/bodyset/torso</socket_parent_frame>
        <location>0.003155 0.3715 0</location>
      </Marker>
      <Marker name="head_top">
        <socket_parent_frame>/bodyset/torso</socket_parent_frame>
        <location>0.01 0.68 0</location>
      </Marker>
      <Marker name="left_shoulder">
        <socket_parent_frame>/bodyset/humerus_l</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="left_elbow">
        <socket_parent_frame>/bodyset/ulna_l</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="left_wrist">
        <socket_parent_frame>/bodyset/hand_l</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="right_shoulder">
        <socket_parent_frame>/bodyset/humerus_r</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="right_elbow">
        <socket_parent_frame>/bodyset/ulna_r</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="right_wrist">
        <socket_parent_frame>/bodyset/hand_r</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="left_hip">
        <socket_parent_frame>/bodyset/femur_l</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="left_knee">
        <socket_parent_frame>/bodyset/tibia_l</socket_parent_frame>
        <location>-0.00809 -0.003535 0.001485</location>
      </Marker>
      <Marker name="left_ankle">
        <socket_parent_frame>/bodyset/talus_l</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="right_hip">
        <socket_parent_frame>/bodyset/femur_r</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
      <Marker name="right_knee">
        <socket_parent_frame>/bodyset/tibia_r</socket_parent_frame>
        <location>-0.00809 -0.003535 -0.001485</location>
      </Marker>
      <Marker name="right_ankle">
        <socket_parent_frame>/bodyset/talus_r</socket_parent_frame>
        <location>0 0 0</location>
      </Marker>
    </objects>
  </MarkerSet>
</OpenSimDocument>
