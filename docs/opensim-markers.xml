<?xml version="1.0" encoding="UTF-8" ?>
<OpenSimDocument Version="40000">
  <!-- Marey's markers on the full-body model of Rajagopal et al. (2016). The joints lie on the model's joint
       centres, or midway between two. head_top is left out, since the model has no neck. -->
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
      <Marker name="left_heel">
        <socket_parent_frame>/bodyset/calcn_l</socket_parent_frame>
        <location>0.00627 0.00455 0.00792</location>
      </Marker>
      <Marker name="left_toe">
        <socket_parent_frame>/bodyset/calcn_l</socket_parent_frame>
        <location>0.21877 0.00455 0.00792</location>
      </Marker>
      <Marker name="left_small_toe">
        <socket_parent_frame>/bodyset/calcn_l</socket_parent_frame>
        <location>0.15877 0.00455 -0.04708</location>
      </Marker>
      <Marker name="left_asis">
        <socket_parent_frame>/bodyset/pelvis</socket_parent_frame>
        <location>0.00953 0.01808 -0.12846</location>
      </Marker>
      <Marker name="right_heel">
        <socket_parent_frame>/bodyset/calcn_r</socket_parent_frame>
        <location>0.00627 0.00455 -0.00792</location>
      </Marker>
      <Marker name="right_toe">
        <socket_parent_frame>/bodyset/calcn_r</socket_parent_frame>
        <location>0.21877 0.00455 -0.00792</location>
      </Marker>
      <Marker name="right_small_toe">
        <socket_parent_frame>/bodyset/calcn_r</socket_parent_frame>
        <location>0.15877 0.00455 0.04708</location>
      </Marker>
      <Marker name="right_asis">
        <socket_parent_frame>/bodyset/pelvis</socket_parent_frame>
        <location>0.00953 0.01808 0.12846</location>
      </Marker>
      <Marker name="sacrum">
        <socket_parent_frame>/bodyset/pelvis</socket_parent_frame>
        <location>-0.155 0.035 0</location>
      </Marker>
    </objects>
  </MarkerSet>
</OpenSimDocument>
