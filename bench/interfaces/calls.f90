! Each feature as a Fortran program calls it: on xyz(3, n), with default integers from 1.
module calls
  use, intrinsic :: iso_c_binding
  use normalis
  implicit none

  ! As in stage.h.
  type, bind(c) :: stage
    integer(c_size_t) :: vertex_count, face_count, side
    type(c_ptr) :: faces, faces_from_one, positions, normals, sums, uvs, vectors, heights, star
    type(c_ptr) :: rising, numbers, out
    integer(c_int) :: threads, isa
  end type

  type(nrm_plan) :: plan

contains

  type(nrm_mesh) function mesh(on)
    type(stage), intent(in) :: on
    integer(c_int32_t), pointer, contiguous :: faces(:, :)
    call c_f_pointer(on%faces_from_one, faces, [3_c_size_t, on%face_count])
    mesh = nrm_faces(faces, int(on%vertex_count))
  end function

  type(nrm_options) function options(on)
    type(stage), intent(in) :: on
    options = nrm_options(threads=on%threads, isa=on%isa)
  end function

  type(nrm_array) function columns(address, rows, count)
    type(c_ptr), intent(in) :: address
    integer, intent(in) :: rows
    integer(c_size_t), intent(in) :: count
    real(c_double), pointer :: reals(:, :)
    call c_f_pointer(address, reals, [int(rows, c_size_t), count])
    columns = nrm_view(reals)
  end function

  ! Long enough for the vertices or for the faces.
  type(nrm_array) function vectors(on, address)
    type(stage), intent(in) :: on
    type(c_ptr), intent(in) :: address
    vectors = columns(address, 3, max(on%vertex_count, on%face_count))
  end function

  type(nrm_array) function xyz(on)
    type(stage), intent(in) :: on
    xyz = columns(on%positions, 3, on%vertex_count)
  end function

  integer(c_int) function fortran_normals(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_normals(mesh(on), xyz(on), vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_face_normals(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_face_normals(mesh(on), xyz(on), vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_plan_create(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_plan_create(mesh(on), plan, options(on))
  end function

  integer(c_int) function fortran_plan_normals(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_plan_normals(plan, xyz(on), vectors(on, on%out))
  end function

  integer(c_int) function fortran_plan_accumulate(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_plan_accumulate(plan, xyz(on), columns(on%out, 4, on%vertex_count))
  end function

  integer(c_int) function fortran_accumulate(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_accumulate(mesh(on), xyz(on), columns(on%out, 4, on%vertex_count), options(on))
  end function

  integer(c_int) function fortran_finish(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_finish(columns(on%sums, 4, on%vertex_count), vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_nodal_areas(on) result(status) bind(c)
    type(stage), intent(in) :: on
    real(c_double), pointer :: areas(:)
    call c_f_pointer(on%out, areas, [on%vertex_count])
    status = nrm_nodal_areas(mesh(on), xyz(on), nrm_view(areas), options(on))
  end function

  integer(c_int) function fortran_used_vertices(on) result(status) bind(c)
    type(stage), intent(in) :: on
    integer(c_int32_t), allocatable :: used(:)
    real(c_double), pointer :: count
    call c_f_pointer(on%out, count)
    status = nrm_used_vertices(mesh(on), used, options(on))
    if (status == NRM_OK) count = size(used)
  end function

  integer(c_int) function fortran_normals_jvp(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_normals_jvp(mesh(on), xyz(on), vectors(on, on%vectors), &
                             vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_normals_vjp(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_normals_vjp(mesh(on), xyz(on), vectors(on, on%vectors), &
                             vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_face_normals_jvp(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_face_normals_jvp(mesh(on), xyz(on), vectors(on, on%vectors), &
                                  vectors(on, on%out), options(on))
  end function

  integer(c_int) function fortran_face_normals_vjp(on) result(status) bind(c)
    type(stage), intent(in) :: on
    status = nrm_face_normals_vjp(mesh(on), xyz(on), vectors(on, on%vectors), &
                                  vectors(on, on%out), options(on))
  end function
end module
